"""The handbook’s reader."""
