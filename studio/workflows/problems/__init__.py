"""Checking the lore, and fixing what is found."""
