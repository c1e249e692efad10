"""The door for the hosts' lifecycle hooks."""
