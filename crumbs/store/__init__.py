"""Layer 2: a folder of memories, its cache, and the transactions that change it."""
