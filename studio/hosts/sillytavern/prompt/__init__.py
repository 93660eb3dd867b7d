"""Makes the prompt from a finished scan."""
