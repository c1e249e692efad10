"""Layer 3: plans and applies the edits that wire crumbs into an agent."""
