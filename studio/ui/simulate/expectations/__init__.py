"""Tests of the lore: what should happen on a turn."""
