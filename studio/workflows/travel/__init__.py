"""Whether lore behaves alike in every host."""
