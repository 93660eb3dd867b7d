"""What a language model is asked about a story, and how its answers are read."""
