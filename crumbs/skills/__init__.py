"""Exports skills and preferences as the hosts' skill files."""
