"""One folder of memories, with its cache and its transactions."""
