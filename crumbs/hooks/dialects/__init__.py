"""One module for each host, named after it, with its `DIALECT`."""
