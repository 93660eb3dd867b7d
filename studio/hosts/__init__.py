"""One folder for each application whose rules can be replayed."""
