"""Turns a conversation into candidate memories. Nothing here reads, writes or calls anything."""
