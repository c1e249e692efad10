"""Finds and shows memories, documents and tasks."""
