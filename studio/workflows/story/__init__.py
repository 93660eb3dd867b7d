"""Edits to stories."""
