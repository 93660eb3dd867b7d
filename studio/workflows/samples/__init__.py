"""The sample project and the handbook."""
