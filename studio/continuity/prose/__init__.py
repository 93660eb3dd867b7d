"""Reads a story's prose by plain patterns, with no model, and holds it against the ledger."""
