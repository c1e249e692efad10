"""Where each conversation's work stands, and who takes it up."""
