"""Edits to a ledger, and its files."""
