"""The tuner's view, and the fixes beside a verdict."""
