"""Layer 0: errors, the context, settings, and every way of touching files and processes."""
