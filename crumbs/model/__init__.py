"""Layer 1: what a memory is and how it is spelled. No input or output happens here."""
