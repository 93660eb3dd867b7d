"""Keeps the project's file whole: its lock, journal and backups."""
