"""One module per source. Each has the `find` of `source.Source`."""
