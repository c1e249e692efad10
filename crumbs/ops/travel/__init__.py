"""Memory that goes between projects, people, tools and machines."""
