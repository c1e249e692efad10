"""Reads the hosts' records of conversations.

read.py detects a file's format and returns its items (item.py), with one small reader for each host. find.py finds a
project's transcripts. usage.py and outcome.py each look up one fact from a file's end, without reading the rest.
"""
