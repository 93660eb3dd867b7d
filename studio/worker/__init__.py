"""The long-lived process in which jobs run, so that a runaway regex can be killed."""
