"""Memory for coding agents. These modules are internal: the CLI, the hooks and MCP are the interface."""

__version__ = "0.1.0"
