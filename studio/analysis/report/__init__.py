"""What each entry did over a whole chat."""
