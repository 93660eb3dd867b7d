"""The link to a SillyTavern install: its dialogs and commands."""
