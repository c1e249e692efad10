"""Searches and mirrors connected services."""
