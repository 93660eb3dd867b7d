"""The optional language model: its settings, its runs and their proposals."""
