"""Remembers which install is linked.

It is remembered for the machine, not in a project: a project from someone else must not be able to say
where a password goes.
"""

from dataclasses import asdict, dataclass
from pathlib import Path

from studio.common.progress import Progress
from studio.formats.io.json_text import text_at
from studio.services.secrets import Secret
from studio.services.sillytavern.folder import FolderInstall
from studio.services.sillytavern.http import SignIn
from studio.services.sillytavern.install import Install
from studio.services.sillytavern.server import ServerInstall
from studio.services.user_choices import read_choices, write_choices

_FILE_NAME = "sillytavern.json"
PASSWORD_VARIABLE = "LORE_STUDIO_SILLYTAVERN_PASSWORD"
ACCOUNT_PASSWORD_VARIABLE = "LORE_STUDIO_SILLYTAVERN_ACCOUNT_PASSWORD"


@dataclass(frozen=True)
class InstallLink:
    place: str  # a user's folder, or an address
    user: str = ""  # for basic authentication
    account: str = ""  # the handle to sign in with, where the server has user accounts

    @property
    def is_server(self) -> bool:
        return self.place.startswith(("http://", "https://"))

    @property
    def secret(self) -> Secret:
        return Secret(f"SillyTavern: {self.user} at {self.place}", PASSWORD_VARIABLE, self.place)

    @property
    def account_secret(self) -> Secret:
        name = f"SillyTavern account: {self.account} at {self.place}"
        return Secret(name, ACCOUNT_PASSWORD_VARIABLE, self.place)

    @property
    def secrets(self) -> set[Secret]:
        named = ((self.user, self.secret), (self.account, self.account_secret))
        return {secret for name, secret in named if name}

    def open(
        self, password: str = "", progress: Progress | None = None, account_password: str = ""
    ) -> Install:
        """Returns the install, without contacting it yet."""
        if self.is_server:
            sign_in = SignIn(self.account, account_password) if self.account else None
            return ServerInstall(self.place, self.user, password, progress, sign_in)
        return FolderInstall(Path(self.place), progress)


def remembered_link() -> InstallLink | None:
    try:
        stored = read_choices(_FILE_NAME)
        return (
            InstallLink(text_at(stored, "place"), text_at(stored, "user"), text_at(stored, "account"))
            if text_at(stored, "place")
            else None
        )
    except (OSError, ValueError, AttributeError):
        return None


def remember_link(link: InstallLink | None) -> None:
    """Stores the link, and forgets the passwords that only the earlier one used."""
    if (earlier := remembered_link()) == link:
        return
    write_choices(_FILE_NAME, asdict(link) if link else {})
    for secret in earlier.secrets - (link.secrets if link else set()) if earlier else ():
        secret.forget()
