"""A story's memories, and their recall."""
