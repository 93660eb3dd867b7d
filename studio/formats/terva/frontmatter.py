"""Splits and checks one lore file as terva does, and makes what it can of one that terva rejects."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from studio.formats.books.extension import OURS
from studio.formats.codec import FormatError
from studio.formats.terva import yaml_text
from studio.formats.terva.entry import LOGIC_NAMES, TervaEntry
from studio.formats.terva.golang import trim, trim_all
from studio.formats.terva.yaml_text import Node
from studio.lore.keys import split_keys

FENCE = "---"
DEFAULTS = {name: value for name, value in TervaEntry()._asdict().items() if name != "content"}
NO_TEXT = "it has no text"
NO_KEYS = "it has no keys, and is not constant"

_WORDS = {
    "logic": {name.replace("_", joint): name for name in LOGIC_NAMES.values() for joint in ("_", "-", "")},
    "position": {"before": "before", "before_char": "before", "after": "after", "after_char": "after"},
}
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_KINDS = {bool: "true or false", int: "a number", str: "text", tuple: "a list of texts"}


class Parts(NamedTuple):
    opening: str  # up to the end of the first fence's line; empty where there is no frontmatter
    yaml: str
    body: str


@dataclass
class Frontmatter:
    fields: dict[str, Any] = field(default_factory=dict)  # terva's, cleaned
    ours: dict[str, Any] = field(default_factory=dict)
    starts: list[tuple[str, int]] = field(default_factory=list)  # each key, and where its line begins
    # What is wrong, by key.
    type_errors: dict[str, str] = field(default_factory=dict)
    unknown_words: dict[str, str] = field(default_factory=dict)


class LoreFile(NamedTuple):
    parts: Parts
    frontmatter: Frontmatter
    lore: TervaEntry
    error: str  # the first that terva would report, if any


def parse_file(text: str) -> LoreFile:
    parts = split(text)
    try:
        frontmatter = parse_frontmatter(parts.yaml)
    except yaml_text.BeyondLimit:
        raise
    except FormatError as cause:
        return LoreFile(Parts("", "", text), Frontmatter(), TervaEntry(content=trim(text)), str(cause))
    lore = TervaEntry(**frontmatter.fields, content=trim(parts.body))
    return LoreFile(parts, frontmatter, lore, next(_errors(frontmatter, lore), ""))


def parse_bytes(data: bytes) -> LoreFile:
    """terva takes every file for UTF-8, and skips no byte order mark."""
    file = parse_file(data.decode(errors="surrogateescape"))
    if file.error and data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return file._replace(error="a byte order mark hides its frontmatter")
    if _STRAY_BYTE.search(split(file.parts.body).yaml if file.error and not file.parts.opening else ""):
        return file._replace(error="its frontmatter is not UTF-8")
    return file


def split(text: str) -> Parts:
    start = len(text) - len(text.lstrip(" \t\r\n"))
    line_end = text.find("\n", start)
    # The line after the opening one never closes it: YAML takes a fence there for its own start.
    closing = text.find("\n" + FENCE, line_end + 1) if line_end >= 0 else -1
    if not text.startswith(FENCE, start) or closing < 0:
        return Parts("", "", text)
    return Parts(text[: line_end + 1], text[line_end + 1 : closing + 1], text[closing + 1 + len(FENCE) :])


def parse_frontmatter(yaml: str) -> Frontmatter:
    found = Frontmatter()
    root = yaml_text.compose(yaml)
    if root is None or yaml_text.is_null(root):
        return found
    if root.id != "mapping":
        raise FormatError("the frontmatter is not a set of “field: value” lines")
    seen = set()
    for key, _ in root.value:
        name = yaml_text.text_of(key) or ""
        if name in seen:
            found.type_errors[name] = f"“{name}” is there twice"
        seen.add(name)
        found.starts.append((name, yaml.rfind("\n", 0, key.start_mark.index) + 1))
    for name, node in _fields_of(root).items():
        if name == OURS and node.id == "mapping":
            found.ours = yaml_text.json_of(node)
        elif name in DEFAULTS and not yaml_text.is_null(node):
            _read_field(found, name, node)
    return found


def _errors(frontmatter: Frontmatter, lore: TervaEntry) -> Iterator[str]:
    yield from frontmatter.type_errors.values()
    if lore.enabled:
        if not lore.is_complete:
            yield NO_KEYS if lore.content else NO_TEXT
        yield from (error for _, error in sorted(frontmatter.unknown_words.items()))


def _fields_of(mapping: Node) -> dict[str, Node]:
    """Returns the mapping's own keys, and under them those that `<<` merges in."""
    nodes = {yaml_text.text_of(key) or "": value for key, value in reversed(mapping.value)}
    nodes = dict(reversed(nodes.items()))
    if merged := nodes.pop("<<", None):
        for source in merged.value if merged.id == "sequence" else [merged]:
            if source.id != "mapping":
                raise FormatError("the frontmatter merges in something that is not a map")
            nodes = _fields_of(source) | nodes
    return nodes


def _read_field(found: Frontmatter, name: str, node: Node) -> None:
    kind = type(DEFAULTS[name])
    value = _strictly(kind, node)
    if value is None:
        found.type_errors.setdefault(name, f"“{name}” is not {_KINDS[kind]}")
        value = _leniently(kind, node)
    if name in _WORDS and value:
        word, value = value, _WORDS[name].get(value.lower())
        if value is None:
            found.unknown_words[name] = f"“{name}: {word[:40]}” is unknown"
            value = (
                {str(number): each for number, each in LOGIC_NAMES.items()}.get(word)
                if name == "logic"
                else None
            )
    if value not in (None, ""):
        found.fields[name] = max(value, 0) if name == "scan_depth" else value


def _strictly(kind: type, node: Node) -> Any:
    if kind is bool:
        return yaml_text.bool_of(node)
    if kind is int:
        return yaml_text.int_of(node)
    if kind is str:
        return None if (text := yaml_text.text_of(node)) is None else trim(text)
    is_list = node.id == "sequence" and all(yaml_text.text_of(item) is not None for item in node.value)
    return _texts(node) if is_list else None


def _leniently(kind: type, node: Node) -> Any:
    if node.id != "scalar":
        return _texts(node) if kind is tuple and node.id == "sequence" else None
    text = node.value
    if kind is str:
        return trim(text)
    if kind is bool:
        return {"true": True, "1": True, "false": False, "0": False}.get(text.strip().lower())
    return yaml_text.int_in(text.strip()) if kind is int else tuple(trim_all(split_keys(text)))


def _texts(sequence: Node) -> tuple[str, ...]:
    items = (item for item in sequence.value if item.id == "scalar" and not yaml_text.is_null(item))
    return tuple(trim_all(yaml_text.text_of(item) or item.value for item in items))
