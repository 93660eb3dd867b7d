"""Bytes on disk: reading, decoding and backing up files, and their containers."""
