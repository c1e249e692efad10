"""The interface for the hosts' lifecycle hooks."""
