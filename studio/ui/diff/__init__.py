"""Shows differences between texts and books."""
