"""A finished arc as two entries: an always-on state, and a keyed log of its events."""
