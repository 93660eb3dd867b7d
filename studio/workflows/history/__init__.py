"""Going back to earlier states."""
