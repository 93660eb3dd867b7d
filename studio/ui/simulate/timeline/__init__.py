"""The whole chat at a glance."""
