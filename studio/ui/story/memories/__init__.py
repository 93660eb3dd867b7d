"""The Memories view."""
