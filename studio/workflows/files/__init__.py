"""Importing, exporting and converting."""
