"""Checks of entries and books."""
