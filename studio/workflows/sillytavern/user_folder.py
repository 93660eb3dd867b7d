"""Reads a chat of a SillyTavern user's folder with its whole set-up, into a library that is never stored."""

import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from studio.analysis.scenarios.as_scanned import read_as_scanned
from studio.common.errors import Notice, StudioError, shown_name
from studio.formats.books.world_info import FORMAT
from studio.formats.io.files import errors_named
from studio.formats.sillytavern.settings import parse_object
from studio.lore.book import Book
from studio.lore.chat import Transcript
from studio.lore.contents import Contents
from studio.lore.profile import Profile
from studio.services.sillytavern.folder import FolderInstall
from studio.services.sillytavern.install import Install
from studio.services.sillytavern.listing import CharacterRef, ChatRef, Group
from studio.workflows.files.sources import Sources
from studio.workflows.sillytavern.fetching import Fetched, fetch
from studio.workflows.sillytavern.file_links import linked_record
from studio.workflows.sillytavern.import_planner import NAME_TAKEN, ImportPlanner
from studio.workflows.sillytavern.import_records import GUESSED_TOKENIZER
from studio.workflows.simulate.simulation import resolve_setup


class FolderChat(NamedTuple):
    sources: Sources
    transcript: Transcript
    profile: Profile
    is_tokenizer_guessed: bool


def read_folder_chat(folder: Path, chat_path: Path) -> FolderChat:
    install, sources = FolderInstall(folder), Sources()
    chosen = _chat_at(install, folder, chat_path)
    if isinstance(chosen.owner, Group) and not chosen.owner.document:
        text = "No readable file in “groups” lists this chat, so its members are those who speak in it."
        sources.notices.append((chat_path, Notice(text)))
    fetched = fetch(install, chosen, _unrepaired_book)
    planned = ImportPlanner((), fetched).plan()
    sources.add(planned.edit.put)
    # These notices speak of the window.
    notices = (each for each in planned.notices if not each.startswith((GUESSED_TOKENIZER, NAME_TAKEN)))
    sources.notices += [(folder, Notice(each)) for each in notices]
    for name, each in fetched.books.items():
        if book := linked_record(sources.library, Book, each.address)[0]:
            sources.titles[book.id] = name
            sources.unused_titles.take(name)
    assert planned.setup is not None
    resolved = resolve_setup(sources.library, planned.setup)
    assert resolved.chat is not None
    transcript = Transcript(replace(resolved.chat, name=chosen.name), resolved.messages)
    return FolderChat(sources, transcript, resolved.profile, not fetched.settings.tokenizer().is_exact)


def _unrepaired_book(install: Install, name: str, data: bytes) -> Fetched:
    """An import's repairs would fire entries that SillyTavern, which scans this very file, does not."""
    document = parse_object(data, file_name := f"{name}.json")
    with errors_named(file_name):
        contents = Contents(format=FORMAT.name, lorebooks=(read_as_scanned(name, document),))
    return Fetched(install.address_of("worlds", file_name), "", contents)


def _chat_at(install: FolderInstall, folder: Path, given: Path) -> ChatRef:
    """The path may be relative to the folder. Folders are compared as files, since any may be a link."""
    found = [Path(os.path.abspath(each)) for each in (given, folder / given) if os.path.isfile(each)]  # noqa: PTH100, PTH113
    if not found:
        raise StudioError(f"{given}: there is no such file, here or in {shown_name(folder)}.")
    for path in (each for each in (*found, *map(Path.resolve, found)) if each.suffix == ".jsonl"):
        if _is_same(path.parent, folder / "chats" / path.parent.name):
            return ChatRef(path.stem, CharacterRef(f"{path.parent.name}.png", path.parent.name))
        if _is_same(path.parent, folder / "group chats"):
            groups = (group for group in install.groups() if path.stem in group.chat_names)
            return ChatRef(path.stem, next(groups, Group.of({})))
    raise StudioError(
        f"{shown_name(given)}: this is not one of the chats of {shown_name(folder)}, which are the .jsonl "
        "files in its “chats/<card>” and “group chats”. For another chat, give its books and card as SOURCEs."
    )


def _is_same(one: Path, other: Path) -> bool:
    return os.path.isdir(other) and one.samefile(other)  # noqa: PTH112
