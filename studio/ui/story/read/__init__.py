"""The prose beside the ledger, where an author reads and records."""
