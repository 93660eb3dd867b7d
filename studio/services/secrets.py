"""Passwords and keys. They live in the system's keyring or the environment, and never in a file of ours.

A keyring may wait for the user to unlock it, so call these off the event loop.
"""

import os
from contextlib import suppress
from dataclasses import dataclass

from studio.locations import APP_NAME


@dataclass(frozen=True)
class Secret:
    """Where one is kept; never the secret itself."""

    account: str  # its name in the keyring
    variable: str  # an environment variable, which wins

    def read(self) -> str | None:
        if value := os.environ.get(self.variable):
            return value
        import keyring

        with suppress(Exception):  # each backend fails in a way of its own
            return keyring.get_password(APP_NAME, self.account)
        return None

    def store(self, value: str) -> bool:
        """False where there is no keyring, or it refuses."""
        import keyring

        with suppress(Exception):
            keyring.set_password(APP_NAME, self.account, value)
            return keyring.get_password(APP_NAME, self.account) == value
        return False

    def forget(self) -> None:
        import keyring

        with suppress(Exception):
            keyring.delete_password(APP_NAME, self.account)
