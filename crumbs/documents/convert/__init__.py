"""Turns a file of each supported format into Markdown."""
