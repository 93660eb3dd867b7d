"""Checks of a story's continuity."""
