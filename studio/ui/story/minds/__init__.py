"""The Minds view."""
