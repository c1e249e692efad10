"""Layer 3: ties what a memory names to the checkout and its history."""
