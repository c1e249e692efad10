"""The interface for a browser."""
