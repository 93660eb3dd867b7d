"""What a data folder and a running server both offer. Every call may be slow, and can run on any thread."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

from studio.formats.json_text import dump_json
from studio.lore.errors import StudioError
from studio.services.progress import Progress
from studio.services.sillytavern.backups import keep_backup
from studio.services.sillytavern.listing import BookRef, CharacterRef, ChatRef, Group, Listing
from studio.services.sillytavern.settings import FILE_NAME, Settings

_UNFIT_FOR_A_NAME = re.compile(r'[\x00-\x1f\x80-\x9f<>:"/\\|?*\ud800-\udfff]|\A\.*\Z')


class ChangedMeanwhile(StudioError):
    pass


class Install(ABC):
    place: str  # the user's folder, or the server's address

    def __init__(self, progress: Progress | None = None) -> None:
        self.progress = progress or Progress()

    @abstractmethod
    def address_of(self, *path: str) -> str:
        """Names a file of the user's folder, for good."""

    @abstractmethod
    def book_names(self) -> list[str]: ...

    @abstractmethod
    def read_book(self, name: str) -> bytes | None:
        """None if there is no such book."""

    @abstractmethod
    def read_card(self, avatar: str) -> bytes | None: ...

    @abstractmethod
    def read_chat(self, chat: ChatRef) -> bytes | None: ...

    @abstractmethod
    def groups(self) -> list[Group]: ...

    @abstractmethod
    def _characters(self) -> list[CharacterRef]: ...

    @abstractmethod
    def _chats(self, characters: list[CharacterRef]) -> list[ChatRef]:
        """Newest first."""

    @abstractmethod
    def _read_settings(self) -> bytes: ...

    @abstractmethod
    def _write_settings(self, data: bytes) -> None: ...

    @abstractmethod
    def _write_book(self, name: str, data: bytes) -> None: ...

    def settings(self) -> Settings:
        return Settings(self._read_settings())

    def listing(self) -> Listing:
        self.progress.step("Reading the settings…")
        personas, books = self.settings().personas(), sorted(self.book_names(), key=str.casefold)
        self.progress.step("Listing the characters…")
        characters = sorted(self._characters(), key=lambda each: each.name.casefold())
        self.progress.step("Listing the chats…")
        return Listing(self._chats(characters), characters, personas, [BookRef(name) for name in books])

    def write_book(self, name: str, data: bytes, *, replacing: bytes | None) -> Path | None:
        """Only if the book there is still `replacing`, or still missing. Returns the backup of it."""
        if _UNFIT_FOR_A_NAME.search(name):
            raise StudioError(f"“{name}” cannot be the name of a book in SillyTavern.")
        if self.read_book(name) != replacing:
            raise ChangedMeanwhile(f"“{name}” has just been changed in SillyTavern, so it was not replaced.")
        backup = None if replacing is None else keep_backup(self.place, f"{name}.json", replacing)
        self._write_book(name, data)
        return backup

    def bind_book_to_persona(self, book_name: str, avatar: str, *, replace: bool = False) -> None:
        """A persona has one book, so another that it has gives way only with `replace`."""

        def bind(settings: Settings) -> None:
            if (
                persona := next((each for each in settings.personas() if each.avatar == avatar), None)
            ) is None:
                raise StudioError(f"SillyTavern has no persona “{avatar}”.")
            if persona.book_name not in ("", book_name) and not replace:
                raise StudioError(f"The persona “{persona.name}” already has the book “{persona.book_name}”.")
            settings.set_persona_book(avatar, book_name)

        self._bind(book_name, bind)

    def bind_book_to_character(self, book_name: str, avatar: str) -> None:
        """As one of its additional books. The card, and the book that it links to, stay as they are."""
        if self.read_card(avatar) is None:
            raise StudioError(f"SillyTavern has no character “{avatar}”.")
        self._bind(book_name, lambda settings: settings.add_extra_book(avatar, book_name))

    def _bind(self, book_name: str, change: Callable[[Settings], None]) -> None:
        if book_name not in self.book_names():
            raise StudioError(f"SillyTavern has no book “{book_name}”. Send it there first.")
        before = self._read_settings()
        settings = Settings(before)
        change(settings)
        if settings.document != Settings(before).document:
            keep_backup(self.place, FILE_NAME, before)
            self._write_settings(dump_json(settings.document, indent=4))
