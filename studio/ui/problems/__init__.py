"""The Problems workspace, and the open entry's own problems."""
