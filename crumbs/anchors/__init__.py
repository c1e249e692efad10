"""Ties what a memory names to the checkout and its history."""
