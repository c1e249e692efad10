"""One module for each source. Each has the `find` of `source.Source`."""
