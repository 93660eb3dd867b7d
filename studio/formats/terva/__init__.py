"""terva's lore folders: a Markdown file for each entry. See docs/terva.md."""
