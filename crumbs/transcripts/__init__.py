"""Reads the hosts' records of conversations."""
