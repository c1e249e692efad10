"""Gathers the figures that the dashboard shows."""
