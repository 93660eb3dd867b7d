"""The tuner and the remedies, for a project or for files."""
