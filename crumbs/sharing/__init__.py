"""The team store, parent projects, federation roots and profiles."""
