"""The hosts' records of conversations, read as one neutral stream."""
