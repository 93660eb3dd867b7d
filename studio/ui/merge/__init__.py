"""Reviewing how two books differ, and moving lore between books."""
