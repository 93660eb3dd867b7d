"""Setting up replays, and what is made from them."""
