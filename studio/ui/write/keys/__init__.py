"""The entry editor’s help with keys."""
