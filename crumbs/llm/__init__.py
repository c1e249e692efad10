"""Asks a language model or an embeddings endpoint."""
