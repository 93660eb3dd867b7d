"""How the entries of one chat fare on other hosts than the author's own."""
