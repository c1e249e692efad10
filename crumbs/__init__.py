"""Memory for coding agents. These modules are internal: the CLI, the hooks, MCP and HTTP are the interface."""

__version__ = "0.2.0"
