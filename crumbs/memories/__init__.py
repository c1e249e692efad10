"""Saves, changes and retires memories."""
