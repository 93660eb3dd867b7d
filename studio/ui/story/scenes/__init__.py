"""A story's scenes."""
