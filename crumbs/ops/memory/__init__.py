"""Saving, changing and finding memories."""
