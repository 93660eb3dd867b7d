"""A finished arc as two entries: a constant state, and a keyed log of its events."""
