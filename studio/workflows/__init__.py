"""What a user does, across packages. Both fronts call these."""
