"""Reads the hosts' records of conversations.

read.py detects a file's format and returns its items (item.py), with one small reader for each host. find.py finds a
project's transcripts. usage.py, outcome.py and kimi.py each look up one thing near a file's end, and skip the rest.
"""
