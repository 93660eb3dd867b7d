"""A folder of Markdown notes, such as an Obsidian vault or an export from Notion."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from studio.formats.codec import Codec, Container, FormatError, NoticeCollector, OpenedFile
from studio.formats.io.decoding import decode_text
from studio.formats.io.files import MAX_ENTRIES, MAX_NESTING, file_bytes
from studio.formats.notes import names
from studio.formats.notes.choices import choices
from studio.formats.notes.markup import normalized
from studio.formats.notes.note import EMBEDS_LEFT_OUT, FOLDER, OPEN_COMMENT, Note, contents_of
from studio.formats.notes.note_file import read_note
from studio.formats.notes.properties import split_properties
from studio.formats.terva.places import is_lore
from studio.lore.book import Book
from studio.lore.contents import Contents

OBSIDIAN = ".obsidian"
_ENDINGS = (".md", ".markdown")
_OTHER_WRITING = (".canvas", ".txt", ".docx", ".doc", ".odt", ".rtf", ".pdf", ".html", ".csv", ".json")
_TEMPLATE_SETTINGS = (
    ("templates.json", "folder"),
    ("daily-notes.json", "template"),
    ("plugins/templater-obsidian/data.json", "templates_folder"),
)
_TEMPLATE = re.compile(
    r"(?i)(?:.*[\W\d_])?(?:templates?|templater|vorlagen|plantillas?|modèles|шаблоны|模板)[\W_]*"
    r"|[\W_]*templates?[\W_].*"
)
# Tags and dates say nothing about the world, so a note that has only these is empty.
_HOUSEKEEPING = re.compile(
    r"(?i)(?:(?:tags?|(?:date[ _-]?)?(?:created|modified|updated)|publish|draft|dg-?\w+|[\w-]+-plugin)"
    r":.*+(?:\n\s*- .*+)*+\s*|#\S++\s*)++"
)


class Listing(NamedTuple):
    """Paths inside the folder, with forward slashes."""

    notes: list[str]
    templates: list[str]
    others: list[str]
    closed: list[str]  # links to folders, and folders that cannot be read


def list_notes(root: Path) -> Listing:
    listing, named = Listing([], [], [], []), tuple[str, ...]()

    def failed(error: OSError) -> None:
        listing.closed.append(Path(error.filename).name)

    for parent, folders, files in os.walk(root, onerror=failed):
        parts = Path(parent).relative_to(root).parts
        if len(parts) > MAX_NESTING or sum(map(len, listing)) > MAX_ENTRIES:
            raise FormatError(f"the folder has more than {MAX_ENTRIES:,} files, or is nested too deeply.")
        if OBSIDIAN in folders:  # a vault may lie inside the chosen folder
            named += tuple(_as_setting("/".join((*parts, each))) for each in _named_templates(Path(parent)))
        folders[:] = sorted((each for each in folders if not _is_hidden(each)), key=_natural)
        listing.closed.extend("/".join((*parts, each)) for each in folders if Path(parent, each).is_symlink())
        holds_templates = any(_TEMPLATE.fullmatch(names.file_name(each)) for each in parts)
        for name in sorted((each for each in files if not _is_hidden(each)), key=_natural):
            path, stem = "/".join((*parts, name)), name.rpartition(".")[0]
            if not name.lower().endswith(_ENDINGS):
                listing.others.append(path)
            elif holds_templates or _TEMPLATE.fullmatch(stem) or _as_setting(path).startswith(named):
                listing.templates.append(path)
            else:
                listing.notes.append(path)
    return listing


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "node_modules")


def _natural(name: str) -> list[str]:
    return [each.zfill(20) if each.isdigit() else each for each in re.split(r"(\d+|\.)", name.casefold())]


def _as_setting(path: str) -> str:
    return f"{names.file_name(path).casefold().strip('/').removesuffix('.md')}/"


def _named_templates(root: Path) -> Iterator[str]:
    for file, setting in _TEMPLATE_SETTINGS:
        with suppress(FormatError, ValueError, LookupError, TypeError, RecursionError):
            path = json.loads(file_bytes(root / OBSIDIAN / file))[setting]
            if isinstance(path, str) and (path := path.removeprefix("./").strip("/")):
                yield path


def _read(source: OpenedFile) -> Contents:
    (root, listing), notices, progress = source.document, source.notices, choices().progress
    name, notes = names.file_name(root.name), list[Note]()
    for done, path in enumerate(listing.notes):
        progress.step(f"Read {done:,} of {len(listing.notes):,} notes…", done, len(listing.notes))
        try:
            yaml, body = split_properties(_text(root, path, notices))
        except FormatError as cause:
            notices.loss(f"Left out: {cause}", path)
            continue
        if "excalidraw-plugin" in yaml or path.lower().endswith(".excalidraw.md"):
            notices.info("Drawings were left out.", path)
            continue
        note, markup = read_note(path, yaml, body, name)
        if not note.text and all(map(_HOUSEKEEPING.fullmatch, note.private)):
            notices.info("Notes with no text of their own were left out.", path)
            continue
        notes.append(note)
        if markup.has_open_comment:
            notices.info(OPEN_COMMENT, note.title)
        if markup.had_embeds:
            notices.info(EMBEDS_LEFT_OUT, note.title)
    writing = [path for path in listing.others if path.lower().endswith(_OTHER_WRITING)]
    for text, paths in (
        ("Templates were left out.", listing.templates),
        ("Files that are not Markdown were left out.", writing),
        ("Links to folders, and folders that cannot be read, were left out.", listing.closed),
    ):
        if paths:
            notices.info(text, *paths)
    return contents_of(notes, Book(name=name), FOLDER, notices)


def _text(root: Path, path: str, notices: NoticeCollector) -> str:
    if not os.path.isfile(root / path):  # noqa: PTH113 (never raises)
        raise FormatError("this is a broken link, or not a file.")
    data = file_bytes(root / path)
    with suppress(UnicodeDecodeError):  # asking chardet about thousands of notes would take seconds
        if b"\0" not in data:
            return normalized(data.decode("utf-8-sig"))
    remarks = NoticeCollector()
    text = decode_text(data, remarks)
    notices.legacy_encoding = notices.legacy_encoding or remarks.legacy_encoding
    for notice in remarks.all():
        notices.info(notice.text, path)
    return normalized(text)


def _open(source: OpenedFile) -> OpenedFile | None:
    root = source.document
    if choices().as_lore or (choices().cut is None and is_lore(root)):
        return None
    listing = list_notes(root)
    return source.holding((root, listing)) if listing.notes or listing.templates else None


CODEC = Codec(FOLDER, _read, opens={Container.FOLDER: _open})
