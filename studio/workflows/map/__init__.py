"""The links between entries, for the map and the key tools."""
