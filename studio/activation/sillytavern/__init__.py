"""SillyTavern 1.19.0's World Info scan, quirks included."""
