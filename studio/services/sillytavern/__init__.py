"""Reaches a SillyTavern install through its data folder or its running server."""
