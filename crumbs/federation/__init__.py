"""Layer 3: other stores about the same project, seen live and never written."""
