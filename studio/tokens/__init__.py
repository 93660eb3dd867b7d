"""Counts tokens, and finds the vocabularies for that. Start at `catalog`."""
