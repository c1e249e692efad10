"""The operations that only the web interface needs."""
