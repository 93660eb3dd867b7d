"""The Continuity workspace: scenes, the ledger, memories and minds."""
