"""Tokenizers, and the vocabularies they need. Start at `catalog`."""
