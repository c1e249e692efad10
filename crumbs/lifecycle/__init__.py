"""What crumbs does at each moment of a conversation, whichever host it is in."""
