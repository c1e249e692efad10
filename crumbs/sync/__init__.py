"""Keeps stores in step through git remotes."""
