"""The tuner, which tries small changes to entries' rules by replaying."""
