"""The Simulate workspace."""
