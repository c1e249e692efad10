"""Relations between memories, and questions about them."""
