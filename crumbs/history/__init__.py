"""The log, undo, backups, decay and erasing."""
