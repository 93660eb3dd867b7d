"""The pages of cards and personas."""
