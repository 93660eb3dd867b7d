"""A book as a world bible in Markdown, for people to read."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from studio.formats.books.writer import lone_book
from studio.formats.codec import (
    Codec,
    Container,
    Export,
    Format,
    NoticeCollector,
    OpenedFile,
    UnsupportedContent,
)
from studio.formats.private_notes import all_notes
from studio.lore import fields
from studio.lore.book import Book, Folder, Lorebook, Node
from studio.lore.contents import Contents
from studio.lore.entry import Entry
from studio.lore.field import Field, Kind
from studio.lore.fields import Logic, Position

FORMAT = Format("markdown", "World bible in Markdown", (".md",), can_be_read=False)
_CONTENTS = "Contents"
_OPENING = re.compile(rf"# [^\r\n]*\s+## {_CONTENTS}\s")
_MARKUP = re.compile(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(?:\d+(?=[.)](?:\s|$))|(?=[-+=#:]))")
_UNPRINTABLE = re.compile("[\0-\x08\x0e-\x1b\x7f\ud800-\udfff]")
_DEEPEST_HEADING, _DEEPEST_LIST = 6, 8
_LOGIC: dict[int, str] = {
    Logic.AND_ANY: "With any of",
    Logic.AND_ALL: "With all of",
    Logic.NOT_ANY: "With none of",
    Logic.NOT_ALL: "Without all of",
}
_SAID_APART = (fields.SECONDARY_KEYS, fields.LOGIC, fields.SELECTIVE, fields.USE_PROBABILITY, fields.ADD_MEMO)
_RULES = [field for field in fields.ENTRY_FIELDS if field.section and field not in _SAID_APART]


def _open(source: OpenedFile) -> OpenedFile | None:
    return source if _OPENING.match(source.document) else None


def _read(source: OpenedFile) -> Contents:
    raise UnsupportedContent(
        "this is a document in Markdown. A world bible is for reading, and cannot be imported."
    )


def _write(export: Export, notices: NoticeCollector) -> bytes:
    lorebook = lone_book(export)
    notices.loss("A world bible is for reading: it cannot be imported again, here or in another program.")
    book, anchors = lorebook.book, Counter[str]()
    name = _one_line(book.name)
    for heading in (name, _CONTENTS):
        _anchor(heading, anchors)
    contents, body = [], []
    for node in lorebook.walk():
        path = [_one_line(folder.name) for folder in lorebook.folder_path(node)]
        title = _one_line(node.name if isinstance(node, Folder) else node.label)
        # Below the deepest heading, the rest of the path stands in the title.
        heading = " › ".join((*path[_DEEPEST_HEADING - 2 :], title))
        link = f"[{_inline(title)}](#{_anchor(heading, anchors)})"
        indent = "  " * min(len(path), _DEEPEST_LIST)
        contents.append(f"{indent}- **{link}**" if isinstance(node, Folder) else f"{indent}- {link}")
        body += [_heading(min(len(path) + 2, _DEEPEST_HEADING), heading), *_blocks(lorebook, node)]
        body += _notes(node, export) if isinstance(node, Entry) else []
    about = [*_paragraphs(str(book.values.get("description") or "")), *_notes(book, export)]
    listed = "\n".join(contents) or "This book has no entries."
    return "\n\n".join((_heading(1, name), f"## {_CONTENTS}", listed, *about, *body)).encode() + b"\n"


def _blocks(lorebook: Lorebook, node: Node) -> list[str]:
    is_on = lorebook.is_on(node) if isinstance(node, Entry) else node.enabled
    blocks = [] if is_on else ["*Switched off.*"]
    if isinstance(node, Entry):
        blocks += ["\n".join(f"- {fact}" for fact in _facts(node)), *_paragraphs(node.get(fields.CONTENT))]
    return blocks


def _notes(record: Book | Entry, export: Export) -> list[str]:
    texts = dict.fromkeys(all_notes(record) if export.options.with_notes else ())
    return [f"> **Notes:** {_inline(_one_line(text))}" for text in texts]


def _facts(entry: Entry) -> Iterator[str]:
    if entry.get(fields.CONSTANT):
        yield "**Constant**"
    if (keys := _listed(entry.get(fields.KEYS))) or not entry.get(fields.CONSTANT):
        yield f"**Keys:** {keys or 'none'}"
    if entry.get(fields.SELECTIVE) and (secondary := _listed(entry.get(fields.SECONDARY_KEYS))):
        yield f"**{_LOGIC[entry.get(fields.LOGIC)]}:** {secondary}"
    if rules := [_rule(field, entry.get(field)) for field in _RULES if _matters(field, entry)]:
        yield f"**Rules:** {' · '.join(rules)}"


def _matters(field: Field[Any], entry: Entry) -> bool:
    value, position = entry.get(field), entry.get(fields.POSITION)
    if field is fields.DEPTH or (field is fields.ROLE and value):
        return position == Position.AT_DEPTH
    if field is fields.PROBABILITY:
        return entry.get(fields.USE_PROBABILITY) and value != field.default
    if field is fields.CHARACTER_FILTER:
        return bool(value and (value.get("names") or value.get("tags")))
    if field.section == fields.GROUPS and not entry.get(fields.GROUP):
        return False
    return bool(value != field.default) and not (field.section == fields.TIMING and not value)


def _rule(field: Field[Any], value: Any) -> str:
    label = f"Also scan {field.label.lower()}" if field.section == fields.SOURCES else field.label
    if field is fields.PROBABILITY:
        return f"{label}: {value or 0}%"
    if isinstance(value, bool):
        return label if value else f"{label}: no"
    if field.kind is Kind.CHOICE:
        return dict(field.choices).get(value, field.none_label)
    if field.kind is Kind.CHARACTER_FILTER:
        who = _listed([*(value.get("names") or ()), *(value.get("tags") or ())])
        return f"{'Not' if value.get('isExclude') else 'Only'} for {who}"
    return f"{label}: {_listed(value) if isinstance(value, list) else _inline(_one_line(str(value)))}"


def _listed(keys: list[str]) -> str:
    return ", ".join(_code(_one_line(key)) for key in keys if key.strip())


def _code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _one_line(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub("\ufffd", text).split()) or "Untitled"


def _inline(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _heading(level: int, text: str) -> str:
    return f"{'#' * level} " + _inline(text).replace("#", "\\#")


def _paragraphs(text: str) -> list[str]:
    """Lore is shown as the model reads it, so its own Markdown and tags stay text."""
    lines = (_inline(line.strip()) for line in _UNPRINTABLE.sub("\ufffd", text).splitlines())
    safe = "\n".join(_BLOCK_START.sub(r"\g<0>\\", line) for line in lines).strip()
    return [paragraph.replace("\n", "  \n") for paragraph in re.split(r"\n\n+", safe) if paragraph]


def _anchor(heading: str, used: Counter[str]) -> str:
    """Names a heading as GitHub and most editors do."""
    anchor = base = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
    while anchor in used:
        used[base] += 1
        anchor = f"{base}-{used[base]}"
    used[anchor] = 0
    return anchor


CODEC = Codec(FORMAT, _read, _write, opens={Container.TEXT: _open}, is_asked_first=True)
