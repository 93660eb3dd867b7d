"""The continuity ledger."""
