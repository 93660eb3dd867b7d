"""Lint: what is wrong with lore before any chat is played. A fix is a changed value."""
