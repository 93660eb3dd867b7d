"""Puts the scan's verdicts into words."""
