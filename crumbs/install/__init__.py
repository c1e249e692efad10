"""Plans and makes the changes that wire an agent to crumbs."""
