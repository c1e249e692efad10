"""Turning conversations into memories, in the background or on demand."""
