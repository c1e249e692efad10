"""Session records and the project's timeline."""
