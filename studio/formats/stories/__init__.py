"""Ledgers, memories and minds as files."""
