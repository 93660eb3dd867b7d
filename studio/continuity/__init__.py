"""What is true now: scenes, the ledger, memories and character minds. No I/O."""
