"""Layer 3: ranks memories against a question or a new memory."""
