"""Many entries at once: the table, the bulk editor, and find and replace."""
