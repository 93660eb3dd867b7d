"""The pages of a profile’s settings for what surrounds the scan."""
