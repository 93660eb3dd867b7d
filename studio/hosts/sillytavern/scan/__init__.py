"""Decides which entries fire."""
