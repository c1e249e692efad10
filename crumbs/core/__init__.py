"""What every feature starts from: the stores in view, read together, and the conversation at hand."""
