"""The tree of tiers, books, folders and entries."""
