"""Edits to entries, cards and personas."""
