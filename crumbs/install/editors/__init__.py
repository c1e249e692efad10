"""Editors take a file's text and return it with, or without, our entries. They never touch the disk."""
