"""Tasks, with their evidence and leases."""
