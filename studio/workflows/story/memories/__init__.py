"""Edits to memories, and their recall and files."""
