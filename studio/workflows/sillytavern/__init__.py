"""Bringing lore and chats from a linked SillyTavern, and sending books back."""
