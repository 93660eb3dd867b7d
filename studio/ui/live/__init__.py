"""Keeps the window's replays, checks and token counts current through the worker process."""
