"""The key tools and the map, short of their widgets."""
