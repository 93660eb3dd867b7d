"""Small pieces that every package may use."""
