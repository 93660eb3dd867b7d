"""Comparing and merging books."""
