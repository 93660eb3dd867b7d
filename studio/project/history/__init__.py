"""Earlier versions and deleted things."""
