"""The Map workspace: which entry’s text can fire which."""
