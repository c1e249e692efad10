"""Decides which marks a memory gets before it is shown."""
