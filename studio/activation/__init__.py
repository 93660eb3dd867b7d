"""Which entries fire on each turn of a chat, and why."""
