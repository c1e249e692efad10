"""Ranks the memories of some stores against a question."""
