"""Reads all that goes with a chat, card, persona or book. It needs no project."""

import hashlib
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from studio.common.errors import StudioError
from studio.common.progress import Cancelled
from studio.formats import registry
from studio.formats.codec import NoticeCollector
from studio.formats.io.json_text import text_at
from studio.formats.io.pictures import as_png
from studio.formats.sillytavern.chat_file import GROUP, METADATA, chat_metadata, speaker_avatar
from studio.formats.sillytavern.settings import InstallSettings, PersonaRef
from studio.lore.book import Lorebook
from studio.lore.chat import Transcript
from studio.lore.contents import Contents
from studio.services.sillytavern.install import Install
from studio.services.sillytavern.listing import BookRef, CharacterRef, ChatRef, Group, Ref
from studio.workflows.sillytavern.attachments import with_attached_texts


class Fetched(NamedTuple):
    address: str
    digest: str
    contents: Contents


BookParser = Callable[[Install, str, bytes], Fetched]


@dataclass
class FetchedItems:
    """Books are named as their files are. One that is named but missing is not among `books`."""

    install: Install
    settings: InstallSettings
    chosen: Ref
    parse_book: BookParser
    books: dict[str, Fetched] = field(default_factory=dict)
    cards: dict[str, Fetched] = field(default_factory=dict)  # by avatar
    files: dict[str, str] = field(default_factory=dict)  # the book that each linked name leads to
    persona: PersonaRef | None = None
    persona_picture: bytes | None = None  # a PNG
    chat: Fetched | None = None
    chat_book: str = ""
    notices: list[str] = field(default_factory=list)

    def book_for(self, linked_name: str) -> str:
        return self.files.get(linked_name, "")

    def names_in(self, avatar: str) -> list[str]:
        """Returns the books that a character links to, with the card's own first."""
        return [self.cards[avatar].contents.cards[0].linked_book_name, *self.settings.extra_books(avatar)]


def fetch(install: Install, chosen: Ref, book_parser: BookParser | None = None) -> FetchedItems:
    install.progress.step("Reading the settings…")
    fetched_items = FetchedItems(install, install.settings(), chosen, book_parser or parse_book)
    match chosen:
        case ChatRef():
            _fetch_chat(fetched_items, chosen)
        case CharacterRef():
            _fetch_card(fetched_items, chosen.avatar)
        case PersonaRef():
            _fetch_persona(fetched_items, fetched_items.settings.persona(chosen.avatar))
        case BookRef():
            _fetch_books(fetched_items, [chosen.name], "")
    if not (fetched_items.books or fetched_items.cards or fetched_items.persona):
        raise _gone(chosen)
    return fetched_items


def chat_at(install: Install, addresses: Collection[str]) -> ChatRef:
    for chat in install.listing().chats:
        if install.address_of(*chat.path) in addresses:
            return chat
    raise StudioError(
        f"{install.place}: this chat is not there. It was renamed or deleted, or is another install’s."
    )


def books_prefix(install: Install) -> str:
    """Returns what the address of each of its books begins with."""
    return install.address_of("worlds", "x")[:-1]


def parse_book(install: Install, name: str, data: bytes) -> Fetched:
    fetched = _parse(install, data, "worlds", f"{name}.json")
    if len(fetched.contents.lorebooks) != 1 or fetched.contents.cards:
        raise StudioError(f"{name}.json: this file among SillyTavern’s books is not a lorebook.")
    return fetched


def lorebook_in(fetched: Fetched) -> Lorebook:
    return fetched.contents.lorebooks[0]


def _parse(install: Install, data: bytes, *path: str) -> Fetched:
    return Fetched(
        install.address_of(*path), hashlib.sha256(data).hexdigest(), registry.read_bytes(data, path[-1])
    )


def _gone(chosen: Ref) -> StudioError:
    return StudioError(f"“{chosen.name}” is no longer in SillyTavern.")


def _fetch_chat(fetched_items: FetchedItems, chosen: ChatRef) -> None:
    install, owner = fetched_items.install, chosen.owner
    install.progress.step("Reading the chat…")
    if (data := install.read_chat(chosen)) is None:
        raise _gone(chosen)
    fetched_items.chat = _parse(install, data, *chosen.path)
    if not fetched_items.chat.contents.transcripts:
        raise StudioError(f"{chosen.path[-1]}: this file among SillyTavern’s chats is not a chat.")
    fetched_items.notices += [
        f"{chosen.path[-1]}: {notice}" for notice in fetched_items.chat.contents.notices
    ]
    transcript = fetched_items.chat.contents.transcripts[0]
    chat = transcript.chat
    if isinstance(owner, Group):
        owner = next((each for each in install.groups() if each.id == owner.id), owner)
        fetched_items.chosen = replace(chosen, owner=owner)
        carried = {**chat.carried, METADATA: chat_metadata(chat) or owner.metadata_of(chosen.name)}
        chat = replace(chat, carried=(carried | {GROUP: owner.set_up}) if owner.set_up else carried)
    transcript = Transcript(chat, tuple(with_attached_texts(install, each) for each in transcript.messages))
    contents = replace(fetched_items.chat.contents, transcripts=(transcript,))
    fetched_items.chat, metadata = fetched_items.chat._replace(contents=contents), chat_metadata(chat)
    for avatar in _cast(owner, transcript):
        _fetch_card(fetched_items, avatar)
    owner_id = owner.id if isinstance(owner, Group) else owner.avatar
    _fetch_persona(fetched_items, fetched_items.settings.persona_for(owner_id, metadata))
    fetched_items.chat_book = text_at(metadata, "world_info")
    _fetch_books(fetched_items, [fetched_items.chat_book], "The chat")
    _fetch_books(fetched_items, fetched_items.settings.global_books(), "The global selection", is_exact=True)


def _cast(owner: CharacterRef | Group, transcript: Transcript) -> list[str]:
    """Returns a group's members, and those who spoke in it and have left."""
    if isinstance(owner, CharacterRef):
        return [owner.avatar]
    spoke = (speaker_avatar(each) for each in transcript.messages if not each.is_user)
    return list(dict.fromkeys([*owner.members, *filter(None, spoke)]))


def _fetch_card(fetched_items: FetchedItems, avatar: str) -> None:
    fetched_items.install.progress.step(f"Reading {avatar}…")
    if (data := fetched_items.install.read_card(avatar)) is None:
        fetched_items.notices.append(f"The card {avatar} is no longer in SillyTavern.")
        return
    fetched = fetched_items.cards[avatar] = _parse(fetched_items.install, data, "characters", avatar)
    if not fetched.contents.cards:
        raise StudioError(f"{avatar}: this file among SillyTavern’s characters is not a card.")
    card = fetched.contents.cards[0]
    _fetch_books(fetched_items, fetched_items.names_in(avatar), f"The character “{card.name}”")
    has_own_lore = any(each.entries for each in fetched.contents.lorebooks)
    if has_own_lore and not fetched_items.book_for(card.linked_book_name):
        fetched_items.notices.append(
            f"The card “{card.name}” has a book inside it, which SillyTavern does not use until you choose "
            "“Import Card Lore” there. It was left out here too."
        )


def _fetch_persona(fetched_items: FetchedItems, persona: PersonaRef) -> None:
    fetched_items.persona = persona
    try:
        if persona.avatar and (data := fetched_items.install.read_persona_picture(persona.avatar)):
            fetched_items.persona_picture = as_png(data, NoticeCollector())
    except Cancelled:
        raise
    except StudioError as error:
        fetched_items.notices.append(f"The picture of the persona “{persona.name}” was left out. {error}")
    _fetch_books(fetched_items, [persona.book_name], f"The persona “{persona.name}”")


def _fetch_books(
    fetched_items: FetchedItems, names: list[str], whose: str, *, is_exact: bool = False
) -> None:
    for name in filter(None, dict.fromkeys(names)):
        fetched_items.install.progress.step(f"Reading “{name}”…")
        file = fetched_items.book_for(name) or fetched_items.install.find_book(name)
        if is_exact and file != name:
            file = None
        if (
            file
            and file not in fetched_items.books
            and (data := fetched_items.install.read_book(file)) is not None
        ):
            fetched_items.books[file] = fetched_items.parse_book(fetched_items.install, file, data)
        if file and file in fetched_items.books:
            fetched_items.files[name] = file
        else:
            fetched_items.notices.append(f"{whose} names the book “{name}”, which SillyTavern does not have.")
