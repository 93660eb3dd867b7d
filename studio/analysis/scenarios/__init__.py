"""Replays as lines of JSON."""
