"""Which install is linked.

It is remembered for the machine, not in a project: a project from someone else must not be able to say
where a password goes.
"""

from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from studio.common.atomic import write_atomic
from studio.common.errors import StudioError
from studio.common.locations import config_folder
from studio.common.progress import Progress
from studio.formats.io.json_text import dump_json, text_at
from studio.formats.sillytavern.settings import parse_object
from studio.services.secrets import Secret
from studio.services.sillytavern.folder import FolderInstall
from studio.services.sillytavern.install import Install
from studio.services.sillytavern.server import ServerInstall

PASSWORD_VARIABLE = "LORE_STUDIO_SILLYTAVERN_PASSWORD"


@dataclass(frozen=True)
class InstallLink:
    place: str  # a user's folder, or an address
    user: str = ""  # for basic authentication

    @property
    def is_server(self) -> bool:
        return self.place.startswith(("http://", "https://"))

    @property
    def secret(self) -> Secret:
        return Secret(f"SillyTavern: {self.user} at {self.place}", PASSWORD_VARIABLE, self.place)

    def open(self, password: str = "", progress: Progress | None = None) -> Install:
        """Contacts nothing yet."""
        if self.is_server:
            return ServerInstall(self.place, self.user, password, progress)
        return FolderInstall(Path(self.place), progress)


def remembered_link() -> InstallLink | None:
    try:
        stored = parse_object(_file().read_bytes(), _file().name)
    except (OSError, StudioError):
        return None
    return (
        InstallLink(text_at(stored, "place"), text_at(stored, "user")) if text_at(stored, "place") else None
    )


def remember_link(link: InstallLink | None) -> None:
    """Also forgets the password of the link that it replaces."""
    if (earlier := remembered_link()) == link:
        return
    with suppress(OSError):  # the write then says why
        config_folder().mkdir(parents=True, exist_ok=True)
    write_atomic(_file(), dump_json(asdict(link) if link else {}))
    if earlier and earlier.user:
        earlier.secret.forget()


def _file() -> Path:
    return config_folder() / "sillytavern.json"
