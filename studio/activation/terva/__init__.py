"""terva's rules for lore. See docs/terva.md."""
