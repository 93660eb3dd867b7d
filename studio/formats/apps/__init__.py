"""Other applications' lorebooks: a module for each, over one reader and one writer."""
