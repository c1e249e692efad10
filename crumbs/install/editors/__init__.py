"""Pure functions from a file's text to its text with, or without, our entries."""
