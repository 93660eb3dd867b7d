"""A SillyTavern install, reached through its data folder or its running server."""
