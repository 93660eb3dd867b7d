"""Bakes an arc into a World Info file. Its JSON is patched, so that nothing else in it is even repaired."""

import os
import re
from pathlib import Path
from typing import Any

from studio.common.atomic import write_atomic
from studio.common.errors import StudioError, shown_name
from studio.formats import registry
from studio.formats.books import character_book, world_info
from studio.formats.books.dialects import DIALECTS, EXTENSIONS, WORLD_INFO
from studio.formats.books.entry_layout import put
from studio.formats.books.entry_writer import Target, write_entry
from studio.formats.codec import FormatError, NoticeCollector
from studio.formats.io.backups import change_in_place
from studio.formats.io.decoding import check_rewritable, decode_text
from studio.formats.io.files import errors_named, file_bytes
from studio.formats.io.json_text import Repeating, dump_json, json_part, object_at, parse_json
from studio.lore import fields
from studio.lore.book import Book, Lorebook
from studio.lore.entry import Entry
from studio.lore.field import Field
from studio.project.safety.lock import ProjectLock
from studio.workflows.story.arcs.baking import (
    ArcRequest,
    bake,
    draft_arc,
    full_report,
    plan_arc,
    warnings_for,
)

_WAIT_SECONDS = 30
Entries = dict[str, Any] | list[Any]
_STATE_FIELDS: tuple[Field[Any], ...] = (
    fields.TITLE,
    fields.CONTENT,
    fields.CONSTANT,
    fields.DISABLED,
    fields.PREVENT_RECURSION,
)


def bake_into_file(path: Path, request: ArcRequest) -> tuple[list[str], list[str]]:
    """Returns the report and the warnings. Runs at the same time take turns."""
    with ProjectLock(path, _WAIT_SECONDS, "another run is still changing it. Try again."):
        return _bake(path, request)


def _bake(path: Path, request: ArcRequest) -> tuple[list[str], list[str]]:
    notices = NoticeCollector()
    with errors_named(shown_name(path)):
        before = file_bytes(path) if os.path.exists(path) else None  # noqa: PTH110 (Path's can raise)
        document, lorebook, indent = _read(before or b"", path, request.name, notices)
    try:
        plan = plan_arc(lorebook, request)
    except StudioError as error:
        raise StudioError(f"{path.name}: {error}") from None
    draft = draft_arc(plan.inputs)
    baked, is_bare = bake(plan, draft), isinstance(document, list)
    entries = document if is_bare else document["entries"]
    if plan.state:
        _patch_state(entries, plan.state, baked.state)
    for entry in (baked.log,) if plan.state else (baked.state, baked.log):
        _append(entries, entry, lorebook)
    warnings = [*map(str, notices.all()), *warnings_for(plan, draft)]
    if not is_bare and document.get("originalData"):
        world_info.refresh_original(
            document, registry.read_bytes(dump_json(document), path.name).lorebooks[0]
        )
    after, last = dump_json(document, indent=indent), f"Created {path.name}."
    if before is None:
        write_atomic(path, after)
    else:
        last = change_in_place(path, before, after)
    return [*full_report(baked), last], warnings


def _read(data: bytes, path: Path, name: str, notices: NoticeCollector) -> tuple[Any, Lorebook, int | None]:
    """Returns the JSON, the book in it, and the file's indent."""
    if data.strip() in (b"", b"{}"):
        book = Book(name=f"{' '.join(name.split())} Lore")
        return {"entries": {}, "name": book.name}, Lorebook(book), 4
    contents = registry.read_bytes(data, path.name)
    is_empty = len(contents.lorebooks) == 1 and not (contents.cards or contents.lorebooks[0].entries)
    wrong = FormatError(
        "this is not a World Info file. Convert it with --to world-info or --to project first."
    )
    if contents.format not in (world_info.FORMAT.name, character_book.FORMAT.name) and not is_empty:
        raise wrong
    check_rewritable(contents.legacy_encoding)
    text = json_part(decode_text(data, notices))
    document = parse_json(text, notices)
    if isinstance(document, dict) and "entries" in document:
        entries = document["entries"] = document["entries"] or {}
    elif not (isinstance(entries := document, list) and character_book.CODEC.recognises(document)):
        raise wrong
    lorebook = contents.lorebooks[0]
    if isinstance(entries, Repeating):
        raise FormatError("two entries have the same number. Convert it with --to world-info to repair that.")
    indented = re.search(r'[\r\n]([ \t]+)"', text)
    return document, lorebook, len(indented[1].expandtabs(4)) if indented else None


def _patch_state(entries: Entries, before: Entry, after: Entry) -> None:
    items = [
        each
        for each in (entries.values() if isinstance(entries, dict) else entries)
        if isinstance(each, dict)
    ]
    item, dialect = items[before.carried["at"]], DIALECTS[before.carried["dialect"]]
    extensions = object_at(item, EXTENSIONS)
    for field in _STATE_FIELDS:
        if after.get(field) != before.get(field):
            put(item, extensions, dialect.own[field.name], after.get(field))
    if extensions:
        item[EXTENSIONS] = extensions


def _append(entries: Entries, entry: Entry, lorebook: Lorebook) -> None:
    """A list's entries are often spelled as a card's, and a new one follows them."""
    uid, dialect = int(entry.uid), WORLD_INFO
    if isinstance(entries, list):
        dialect = DIALECTS[lorebook.entries[-1].carried["dialect"]] if lorebook.entries else dialect
    while isinstance(entries, dict) and str(uid) in entries:  # taken by something that is no entry
        uid += 1
    written = write_entry(
        entry, {"uid": uid}, {}, 0, Target(world_info.FORMAT.name, dialect), NoticeCollector()
    )
    if isinstance(entries, list):
        entries.append(written)
    else:
        entries[str(uid)] = written
