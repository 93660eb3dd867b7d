"""terva's rules."""
