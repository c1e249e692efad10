"""Layer 4: everything a user can do, written once. An operation returns data or raises."""
