"""What a conversation is given at each of its host's events."""
