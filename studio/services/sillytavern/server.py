"""Reaches a running SillyTavern through the routes that its own page uses."""

from contextlib import suppress
from datetime import datetime
from typing import Any
from urllib.parse import quote

from studio.common.errors import StudioError
from studio.common.progress import Cancelled, Progress
from studio.formats.cards.png_chunks import open_png
from studio.formats.codec import NoticeCollector
from studio.formats.io.files import errors_named
from studio.formats.io.json_text import dump_json, object_at, objects_in, text_at
from studio.lore.record import JsonObject
from studio.services.sillytavern.http import Connection, PasswordRefused, SignIn
from studio.services.sillytavern.install import Install
from studio.services.sillytavern.listing import CharacterRef, ChatRef, Group

_ALL = 1_000_000
_DEFAULT_ACCOUNT = "default-user"
_V1_FIELDS = ("name", "description", "personality", "scenario", "first_mes", "mes_example")


class ServerInstall(Install):
    def __init__(
        self,
        address: str,
        user: str = "",
        password: str = "",
        progress: Progress | None = None,
        sign_in: SignIn | None = None,
    ) -> None:
        super().__init__(progress)
        # Each account has files of its own. The default one's are those of a server without accounts.
        handle = sign_in.handle if sign_in else _DEFAULT_ACCOUNT
        self.place = address if handle == _DEFAULT_ACCOUNT else f"{address} ({handle})"
        self._connection = Connection(address, user, password, sign_in)

    def address_of(self, *path: str) -> str:
        return "/".join((self.place, *path))

    def book_names(self) -> list[str]:
        return [text_at(each, "file_id") for each in self._rows("/api/worldinfo/list")]

    def _read_book(self, name: str) -> bytes | None:
        """The server's list leaves out a damaged file, which must not be taken for a free name."""
        try:
            data = self._post("/api/worldinfo/get", {"name": name})
        except (Cancelled, PasswordRefused):
            raise
        except StudioError as error:
            raise StudioError(f"The book “{name}” cannot be read. {error}") from None
        # For a missing book, the server answers with an empty one.
        is_missing = b"".join(data.split()) == b'{"entries":{}}' and name not in self.book_names()
        return None if is_missing else data

    def read_card(self, avatar: str) -> bytes | None:
        if "/" in avatar or "\\" in avatar or not avatar.endswith(".png"):
            return None
        if avatar.startswith("."):  # the route for files hides these
            asked = dump_json({"avatar_url": avatar, "format": "png"}, indent=None)
            return self._connection.find("/api/characters/export", asked, self.progress)
        return self._read_file("characters", avatar)

    def read_persona_picture(self, avatar: str) -> bytes | None:
        is_file_name = avatar and not avatar.startswith(".") and "/" not in avatar and "\\" not in avatar
        return self._read_file("User%20Avatars", avatar) if is_file_name else None

    def _read_user_file(self, name: str) -> bytes | None:
        return self._read_file("user/files", name)

    def _read_file(self, folder: str, name: str) -> bytes | None:
        quoted = quote(name.replace("%", "%25"), errors="replace")  # the server decodes it twice
        return self._connection.get(f"/{folder}/{quoted}", self.progress)

    def read_chat(self, chat: ChatRef) -> bytes | None:
        if isinstance(chat.owner, Group):
            lines = self._ask("/api/chats/group/get", {"id": chat.name})
        else:
            lines = self._ask("/api/chats/get", {"avatar_url": chat.owner.avatar, "file_name": chat.name})
        return b"\n".join(dump_json(line, indent=None) for line in objects_in(lines)) or None

    def groups(self) -> list[Group]:
        return [Group.of(each) for each in self._rows("/api/groups/all")]

    def characters(self) -> list[CharacterRef]:
        rows = self._rows("/api/characters/all")
        return [CharacterRef(text_at(each, "avatar"), text_at(each, "name")) for each in rows]

    def _chats(self, characters: list[CharacterRef]) -> list[ChatRef]:
        owners: dict[str, CharacterRef | Group] = {each.avatar: each for each in characters}
        owners.update((each.id, each) for each in self.groups())
        chats = []
        for row in self._rows("/api/chats/recent", {"max": _ALL}):
            if owner := owners.get(str(row.get("group") or row.get("avatar"))):
                name = text_at(row, "file_name").removesuffix(".jsonl")
                chats.append(ChatRef(name, owner, _moment(row.get("last_mes")), text_at(row, "mes")))
        # The server's own order can differ from that of the last messages.
        return sorted(chats, key=lambda chat: -(chat.at or 0)) if all(chat.at for chat in chats) else chats

    def _read_settings(self) -> bytes:
        answer = self._ask("/api/settings/get", {})
        if not (isinstance(answer, dict) and text_at(answer, "settings")):
            raise self._connection.not_sillytavern()
        return text_at(answer, "settings").encode(errors="backslashreplace")

    def _write_settings(self, data: bytes) -> None:
        self._connection.post("/api/settings/save", data, self.progress)

    def _write_book(self, name: str, data: bytes) -> None:
        self._post("/api/worldinfo/edit", {"name": name, "data": self._connection.parse(data)})

    def _write_card(self, avatar: str, old: bytes, world: str, book: JsonObject | None) -> None:
        data = {"extensions": {"world": world}, **({"character_book": book} if book else {})}
        with errors_named(avatar):
            card = open_png(old, avatar, NoticeCollector()).document
        # The server refuses to change a card that lacks one of these.
        lacking = {name: text_at(object_at(card, "data"), name) for name in _V1_FIELDS if name not in card}
        self._post("/api/characters/merge-attributes", {**lacking, "avatar": avatar, "data": data})

    def _rows(self, route: str, body: object = None) -> list[dict[str, Any]]:
        rows = self._ask(route, body or {})
        if not isinstance(rows, list):
            raise self._connection.not_sillytavern()
        return objects_in(rows)

    def _ask(self, route: str, body: object) -> Any:
        return self._connection.parse(self._post(route, body))

    def _post(self, route: str, body: object) -> bytes:
        return self._connection.post(route, dump_json(body, indent=None), self.progress)


def _moment(stated: object) -> float | None:
    """Messages have been dated in several ways over the years."""
    if isinstance(stated, int | float):
        return stated / 1000 if 0 < stated < 1e13 else None
    with suppress(ValueError, OSError, OverflowError):
        return datetime.fromisoformat(str(stated)).timestamp()
    with suppress(ValueError, OSError, OverflowError):
        return datetime.strptime(str(stated), "%B %d, %Y %I:%M%p").timestamp()
    return None
