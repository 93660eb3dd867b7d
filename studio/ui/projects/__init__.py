"""Opening, copying and restoring whole projects."""
