"""One module for each group of commands. Each declares its own in `COMMANDS`."""
