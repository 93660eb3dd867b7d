"""What every feature of the window uses."""
