"""The Travel view: the open chat on every host."""
