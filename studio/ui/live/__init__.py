"""The window's side of the worker process: vocabularies, token counts and replays."""
