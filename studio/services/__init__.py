"""What lies outside the studio, and the secrets that open it."""
