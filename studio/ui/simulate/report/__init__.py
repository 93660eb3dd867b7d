"""What each entry did over the whole chat."""
