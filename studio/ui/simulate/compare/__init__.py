"""What changes over the whole chat under another profile, or since a snapshot."""
