"""JavaScript's values and regexes, for hosts that are written in it."""
