"""Talks to language models and embedding models."""
