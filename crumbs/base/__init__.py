"""Errors, settings, files, locks, processes and redaction. It knows nothing of memories."""
