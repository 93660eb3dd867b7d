"""SillyTavern's rules."""
