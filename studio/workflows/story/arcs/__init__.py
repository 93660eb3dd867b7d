"""Turns a finished arc into lore."""
