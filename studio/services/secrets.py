"""Keeps passwords and keys in the system's keyring or the environment, and never in a file of ours.

A keyring may wait for the user to unlock it, so call these off the event loop.
"""

import os
from contextlib import suppress
from dataclasses import dataclass

from studio.common.addresses import is_within, may_carry_secret, server_of
from studio.common.errors import StudioError
from studio.common.locations import APP_NAME


def check_may_send(address: str, secret_name: str) -> None:
    if not may_carry_secret(address):
        raise StudioError(
            f"The {secret_name} is not sent to {server_of(address)[1]}, because http:// would show it to "
            "others on the way. Use https://, or for a server on your own network its IP address."
        )


def variable_advice(variable: str) -> str:
    return f"{variable} is used only for the address in {variable}_ADDRESS."


@dataclass(frozen=True)
class Secret:
    """This says where a secret is kept, and never holds the secret itself."""

    account: str  # its name in the keyring
    variable: str  # an environment variable, which wins for the address that it was given for
    address: str

    def read(self) -> str | None:
        given_for = os.environ.get(f"{self.variable}_ADDRESS", "")
        if (value := os.environ.get(self.variable)) and is_within(self.address, given_for):
            return value
        import keyring

        with suppress(Exception):  # each backend fails in a way of its own
            return keyring.get_password(APP_NAME, self.account)
        return None

    def store(self, value: str) -> bool:
        """Stores the secret, and returns False if there is no keyring or it refuses."""
        import keyring

        with suppress(Exception):
            keyring.set_password(APP_NAME, self.account, value)
            return keyring.get_password(APP_NAME, self.account) == value
        return False

    def forget(self) -> None:
        import keyring

        with suppress(Exception):
            keyring.delete_password(APP_NAME, self.account)
