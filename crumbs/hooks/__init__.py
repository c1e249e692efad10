"""Layer 5: the commands that hosts run at their lifecycle events."""
