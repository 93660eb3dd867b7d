"""Places entries on the map."""
