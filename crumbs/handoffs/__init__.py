"""Carries a conversation's work over to the next one."""
