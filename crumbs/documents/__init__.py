"""Keeps documents beside the memories."""
