"""Reads what other tools remember. Nothing here writes."""
