"""Defines what both a data folder and a server offer. Every call may be slow, and can run on any thread."""

import hashlib
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import count
from pathlib import Path
from urllib.parse import unquote

from studio.common.atomic import write_atomic
from studio.common.errors import StudioError
from studio.common.locations import data_folder
from studio.common.progress import Progress
from studio.formats.codec import NoticeCollector
from studio.formats.io.decoding import check_rewritable, decode_text
from studio.formats.io.file_names import is_same_world, world_file_stem
from studio.formats.io.files import errors_named
from studio.formats.io.json_text import dump_json
from studio.formats.sillytavern.settings import FILE_NAME, InstallSettings
from studio.lore.record import JsonObject
from studio.services.sillytavern.listing import BookRef, CharacterRef, ChatRef, Group, InstallListing


def backup_folder(place: str) -> Path:
    """Lies outside `worlds`, where SillyTavern would list the copies."""
    name = hashlib.sha256(place.encode(errors="replace")).hexdigest()[:8]
    return data_folder() / "sillytavern-backups" / name


def keep_backup(place: str, file_name: str, data: bytes) -> Path:
    """Keeps a copy under the same name, so that a plain copy puts it back."""
    moment = time.strftime("%Y-%m-%d %H.%M.%S")
    folders = (backup_folder(place) / (f"{moment} ({n})" if n > 1 else moment) for n in count(1))
    try:
        folder = next(each for each in folders if not (each / file_name).exists())
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # settings may hold a proxy's password
    except OSError as error:
        raise StudioError(
            f"{file_name}: not replaced, as no backup can be kept in {backup_folder(place)} "
            f"({error.strerror})."
        ) from None
    write_atomic(folder / file_name, data)
    return folder / file_name


class ChangedMeanwhile(StudioError):
    pass


class Install(ABC):
    place: str  # the user's folder, or the server's address

    def __init__(self, progress: Progress | None = None) -> None:
        self.progress = progress or Progress()

    @abstractmethod
    def address_of(self, *path: str) -> str:
        """Returns a lasting name for a file in the user's folder."""

    @abstractmethod
    def book_names(self) -> list[str]: ...

    @abstractmethod
    def _read_book(self, name: str) -> bytes | None: ...

    @abstractmethod
    def read_card(self, avatar: str) -> bytes | None: ...

    @abstractmethod
    def read_persona_picture(self, avatar: str) -> bytes | None: ...

    @abstractmethod
    def read_chat(self, chat: ChatRef) -> bytes | None: ...

    @abstractmethod
    def _read_user_file(self, name: str) -> bytes | None:
        """Reads a file in `user/files`."""

    @abstractmethod
    def groups(self) -> list[Group]: ...

    @abstractmethod
    def characters(self) -> list[CharacterRef]: ...

    @abstractmethod
    def _chats(self, characters: list[CharacterRef]) -> list[ChatRef]:
        """Lists the chats, the newest first."""

    @abstractmethod
    def _read_settings(self) -> bytes: ...

    @abstractmethod
    def _write_settings(self, data: bytes) -> None: ...

    @abstractmethod
    def _write_book(self, name: str, data: bytes) -> None: ...

    @abstractmethod
    def _write_card(self, avatar: str, old: bytes, world: str, book: JsonObject | None) -> None: ...

    def read_book(self, name: str) -> bytes | None:
        """Reads the book with this file name, or returns None if there is none."""
        return self._read_book(name) if _is_file_name(name) else None

    def read_attachment(self, url: str) -> bytes | None:
        """A chat may be a stranger's, so its `url` can lead to an uploaded file and to nothing else."""
        folder, _, name = unquote(url).replace("\\", "/").lstrip("/").rpartition("/")
        return self._read_user_file(name) if folder == "user/files" and name.strip(".") else None

    def find_book(self, linked_name: str) -> str | None:
        """Returns the book that SillyTavern reads for a name in a card, a chat or a persona."""
        stem, present = world_file_stem(linked_name), self.book_names()
        if stem in present:
            return stem
        # Its disk decides whether letter case matters.
        if self.read_book(stem) is None:
            return None
        return next((each for each in present if is_same_world(each, stem)), stem)

    def settings(self) -> InstallSettings:
        return InstallSettings(self._read_settings())

    def listing(self) -> InstallListing:
        self.progress.step("Reading the settings…")
        personas, books = self.settings().personas(), sorted(self.book_names(), key=str.casefold)
        self.progress.step("Listing the characters…")
        characters = sorted(self.characters(), key=lambda each: each.name.casefold())
        self.progress.step("Listing the chats…")
        return InstallListing(
            self._chats(characters), characters, personas, [BookRef(name) for name in books]
        )

    def write_book(self, name: str, data: bytes, *, replacing: bytes | None) -> Path | None:
        """Writes the book if the one there is still `replacing`, and returns the backup of that."""
        if not _is_file_name(name):
            raise StudioError(f"“{name}” cannot be the name of a book in SillyTavern.")
        if self.read_book(name) != replacing:
            raise ChangedMeanwhile(f"“{name}” has just been changed in SillyTavern, so it was not replaced.")
        backup = None if replacing is None else self._back_up_text(f"{name}.json", replacing)
        self._write_book(name, data)
        return backup

    def write_card_lore(self, avatar: str, world: str, book: JsonObject | None, *, replacing: bytes) -> Path:
        """Links the card to `world`, and puts `book` in it, if there is one. Returns the backup."""
        if self.read_card(avatar) != replacing:
            raise ChangedMeanwhile(f"{avatar} has just been changed in SillyTavern.")
        backup = keep_backup(self.place, avatar, replacing)
        self._write_card(avatar, replacing, world, book)
        return backup

    def bind_book_to_persona(self, book_name: str, avatar: str, *, replace: bool = False) -> Path | None:
        """A persona has one book, so another that it has gives way only with `replace`."""

        def bind(settings: InstallSettings) -> None:
            if (
                persona := next((each for each in settings.personas() if each.avatar == avatar), None)
            ) is None:
                raise StudioError(f"SillyTavern has no persona “{avatar}”.")
            if persona.book_name and self.find_book(persona.book_name) == book_name:
                return
            if persona.book_name and not replace:
                raise StudioError(f"The persona “{persona.name}” already has the book “{persona.book_name}”.")
            settings.set_persona_book(avatar, book_name)

        return self._bind(book_name, bind)

    def bind_book_to_character(self, book_name: str, avatar: str) -> Path | None:
        """Adds an additional book to a character. The card and its linked book stay as they are."""
        if self.read_card(avatar) is None:
            raise StudioError(f"SillyTavern has no character “{avatar}”.")
        return self._bind(book_name, lambda settings: settings.add_extra_book(avatar, book_name))

    def _bind(self, book_name: str, change: Callable[[InstallSettings], None]) -> Path | None:
        """Returns the backup of the settings, if they changed."""
        if book_name not in self.book_names():
            raise StudioError(f"SillyTavern has no book “{book_name}”. Send it there first.")
        before = self._read_settings()
        settings = InstallSettings(before)
        change(settings)
        if settings.document == InstallSettings(before).document:
            return None
        backup = self._back_up_text(FILE_NAME, before)
        self._write_settings(dump_json(settings.document, indent=4))
        return backup

    def _back_up_text(self, file_name: str, data: bytes) -> Path:
        """Refuses a file that is not Unicode."""
        with errors_named(file_name):
            decode_text(data, notes := NoticeCollector())
            check_rewritable(notes.legacy_encoding)
        return keep_backup(self.place, file_name, data)


def _is_file_name(name: str) -> bool:
    return bool(name.strip(".")) and world_file_stem(name) == name
