"""One module per file format, and the registry that tells them apart."""
