"""The long-lived process in which replays run, so that a runaway regex can be killed."""
