"""Chats from plain text and other programs."""
