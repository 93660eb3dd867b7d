"""Agnai's memory books, as of October 2024."""
