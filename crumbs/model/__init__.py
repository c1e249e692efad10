"""What a memory is and how it is spelled. It does no input or output."""
