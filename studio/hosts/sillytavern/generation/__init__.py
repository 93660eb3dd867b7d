"""Makes the prompt around the scan."""
