"""Reads and writes an install's files on this machine. SillyTavern need not be running."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from studio.common.atomic import write_atomic
from studio.common.errors import StudioError
from studio.common.progress import Progress
from studio.formats.cards.png_chunks import embed_card, open_png
from studio.formats.codec import FormatError, NoticeCollector
from studio.formats.io.decoding import check_rewritable
from studio.formats.io.files import errors_named, file_bytes
from studio.formats.io.json_text import object_at, text_at
from studio.formats.sillytavern.settings import FILE_NAME, parse_object, stem_of
from studio.lore.record import JsonObject
from studio.services.sillytavern.install import Install
from studio.services.sillytavern.listing import CharacterRef, ChatRef, Group

_TAIL_BYTES = 65_536


def user_folders(chosen: Path) -> list[Path]:
    """Lists the users' folders in an install's root or `data` folder, the default user's first."""
    chosen = Path(os.path.realpath(chosen))
    if not os.path.isdir(chosen):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        raise StudioError(f"{chosen}: there is no such folder.")
    # An updated install may still hold what is left of the old layout, in `public`.
    for candidates in ([chosen], _inside(chosen / "data"), [chosen / "public"], _inside(chosen)):
        if found := [each for each in candidates if is_user_folder(each)]:
            return sorted(found, key=lambda each: each.name != "default-user")
    raise StudioError(
        f"{chosen}: this folder has no SillyTavern data. Choose the folder that SillyTavern is "
        "installed in, or its “data” folder. It must have been started once."
    )


class FolderInstall(Install):
    def __init__(self, folder: Path, progress: Progress | None = None) -> None:
        super().__init__(progress)
        self._folder, self.place = folder, str(folder)

    def address_of(self, *path: str) -> str:
        return str(self._folder.joinpath(*path))

    def book_names(self) -> list[str]:
        return [each.stem for each in _inside(self._folder / "worlds", ".json")]

    def _read_book(self, name: str) -> bytes | None:
        return self._read("worlds", f"{name}.json")

    def read_card(self, avatar: str) -> bytes | None:
        return self._read("characters", avatar)

    def read_persona_picture(self, avatar: str) -> bytes | None:
        return self._read("User Avatars", avatar)

    def read_chat(self, chat: ChatRef) -> bytes | None:
        return self._read(*chat.path)

    def _read_user_file(self, name: str) -> bytes | None:
        if os.path.islink(self._folder / "user" / "files" / name):  # noqa: PTH114 (it may lead anywhere)
            return None
        return self._read("user", "files", name)

    def groups(self) -> list[Group]:
        groups = []
        for path in _inside(self._folder / "groups", ".json"):
            with suppress(StudioError, FormatError):
                groups.append(Group.of(parse_object(file_bytes(path), path.name)))
        return groups

    def characters(self) -> list[CharacterRef]:
        paths, characters = _inside(self._folder / "characters", ".png"), []
        for done, path in enumerate(paths):
            self.progress.step("Listing the characters…", done, len(paths))
            with suppress(OSError):
                characters.append(CharacterRef(path.name, _card_name(path, path.stat().st_mtime_ns)))
        return characters

    def _chats(self, characters: list[CharacterRef]) -> list[ChatRef]:
        files, chats = list(self._chat_files(characters)), []
        for done, (owner, path) in enumerate(files):
            self.progress.step("Listing the chats…", done, len(files))
            with suppress(OSError):
                chats.append(ChatRef(path.stem, owner, path.stat().st_mtime, _last_message(path)))
        return sorted(chats, key=lambda chat: -(chat.at or 0))

    def _chat_files(self, characters: list[CharacterRef]) -> Iterator[tuple[CharacterRef | Group, Path]]:
        for character in characters:
            paths = _inside(self._folder / "chats" / stem_of(character.avatar), ".jsonl")
            yield from ((character, path) for path in paths)
        groups = {name: group for group in self.groups() for name in group.chat_names}
        paths = _inside(self._folder / "group chats", ".jsonl")
        yield from ((groups[path.stem], path) for path in paths if path.stem in groups)

    def _read_settings(self) -> bytes:
        if (data := self._read(FILE_NAME)) is None:
            raise StudioError(f"{self.place}: SillyTavern’s {FILE_NAME} is not there. Has the folder moved?")
        return data

    def _write_settings(self, data: bytes) -> None:
        write_atomic(self._folder / FILE_NAME, data)

    def _write_book(self, name: str, data: bytes) -> None:
        with suppress(OSError):  # the write then says why
            (self._folder / "worlds").mkdir(exist_ok=True)
        write_atomic(self._folder / "worlds" / f"{name}.json", data)

    def _write_card(self, avatar: str, old: bytes, world: str, book: JsonObject | None) -> None:
        with errors_named(avatar):
            card = open_png(old, stem_of(avatar), notes := NoticeCollector()).document
            check_rewritable(notes.legacy_encoding)
            if not (data := object_at(card, "data")):
                raise FormatError("a V1 card has no place for a link.")
            data["extensions"] = {**object_at(data, "extensions"), "world": world}
            if book:
                data["character_book"] = book
            as_v2 = card | {"spec": "chara_card_v2", "spec_version": "2.0"}
            new = (
                embed_card(old, as_v2, card) if card.get("spec") == "chara_card_v3" else embed_card(old, card)
            )
        write_atomic(self._folder / "characters" / avatar, new)

    def _read(self, *parts: str) -> bytes | None:
        """Names come from cards and chats, which are strangers' text. One that is a path names nothing."""
        self.progress.check()
        if any(part == ".." or Path(part).name != part for part in parts):
            return None
        path = self._folder.joinpath(*parts)
        if not os.path.isfile(path):  # noqa: PTH113
            return None
        with errors_named(path.name):
            return file_bytes(path)


def is_user_folder(folder: Path) -> bool:
    names = {each.name for each in _inside(folder)}
    return FILE_NAME in names and not names.isdisjoint(("worlds", "characters", "chats", "group chats"))


def _inside(folder: Path, ending: str = "") -> list[Path]:
    try:
        return sorted(
            each for each in folder.iterdir() if each.name.endswith(ending) and not each.name.startswith("._")
        )
    except OSError:
        return []


@lru_cache(maxsize=20_000)
def _card_name(path: Path, modified: int) -> str:
    try:
        document = open_png(file_bytes(path), path.stem, NoticeCollector()).document
    except FormatError:
        return path.stem  # choosing it says what is wrong
    data = object_at(document, "data") or document
    return (text_at(data, "name") if isinstance(data, dict) else "") or path.stem


def _last_message(path: Path) -> str:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        line = file.read().rstrip().rpartition(b"\n")[2]
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return ""
    return text_at(message, "mes") if isinstance(message, dict) else ""
