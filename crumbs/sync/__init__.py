"""Layer 3: the only code that exchanges memories through git."""
