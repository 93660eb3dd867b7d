"""Lore Studio. The command line is its public interface; these packages are internal."""

__version__ = "0.1.0"
