"""Edits to books, folders and their arrangement."""
