"""Entries, books, tiers, cards and chats as immutable values. No I/O."""
