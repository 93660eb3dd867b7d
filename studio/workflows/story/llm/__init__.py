"""Asks a language model for proposals."""
