"""Syncs what a store holds besides its memories: tasks, documents, and links to other projects."""
