"""SillyTavern's chats and settings."""
