"""Layer 5: the Model Context Protocol server."""
