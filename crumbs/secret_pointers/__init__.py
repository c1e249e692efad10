"""Notes where secrets live, without ever holding one."""
