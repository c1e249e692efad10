"""Asking a language model: through an agent's own program, or an OpenAI-compatible endpoint."""
