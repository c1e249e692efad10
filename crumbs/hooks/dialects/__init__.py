"""Each host has a module here that is named after it and defines its `DIALECT`."""
