"""What waits for the user's decision: the inbox, conflicts, organizing and review."""
