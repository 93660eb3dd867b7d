"""Talks to what lies outside the studio, and keeps the secrets for it."""
