"""One entry, from and to its file. Lines of the frontmatter stay as they are unless their value changed."""

import re
from collections.abc import Iterator
from typing import Any

from studio.formats.books.extension import OURS
from studio.formats.codec import FormatError
from studio.formats.private_notes import UNKNOWN_YAML
from studio.formats.terva import extra_frontmatter
from studio.formats.terva.entry import FILE_ERROR, FILE_NAME, WRAPPING, TervaEntry, as_file
from studio.formats.terva.frontmatter import (
    DEFAULTS,
    FENCE,
    NO_KEYS,
    NO_TEXT,
    Frontmatter,
    LoreFile,
    parse_frontmatter,
)
from studio.formats.terva.yaml_text import spell
from studio.lore import fields
from studio.lore.entry import Entry

_ENDS_FRONTMATTER = re.compile(r"(?m)^(---|\.\.\.)")


def read_entry(file: LoreFile, file_name: str, book_id: str, uid: int | str) -> Entry:
    """A file that terva rejects is read switched off, so that it fires neither here nor in an export."""
    ours = file.frontmatter.ours
    values = extra_frontmatter.values_with_extras(file.lore, ours) | {FILE_NAME: file_name}
    if file.error not in ("", NO_KEYS, NO_TEXT):
        values |= {fields.DISABLED.name: True, FILE_ERROR: file.error}
    blocks = _blocks(file.parts.yaml, file.frontmatter)
    unknown = "".join(lines for name, lines, _ in blocks if name not in (*DEFAULTS, OURS, None))
    carried = extra_frontmatter.carried_from(ours, values, unknown)
    if file.parts.opening:
        carried[WRAPPING] = [
            file.parts.opening,
            file.parts.yaml,
            *extra_frontmatter.margins_of(file.parts.body),
        ]
    return Entry(book_id=book_id, uid=uid, values=values, carried=carried)


def write_entry(entry: Entry, *, is_shut_off: bool) -> bytes:
    lore, ours = as_file(entry.values), extra_frontmatter.extra_fields_of(entry)
    if lore.enabled and (is_shut_off or not lore.is_complete):
        lore, ours = lore._replace(enabled=False), ours | {extra_frontmatter.ON_BY_ITSELF: True}
    unknown = entry.carried.get("ours", {}).get(UNKNOWN_YAML)
    fresh = (FENCE + "\n", unknown if isinstance(unknown, str) else "", "\n", "\n")
    opening, yaml, before, after = entry.carried.get(WRAPPING, fresh)
    newline = "\r\n" if opening.endswith("\r\n") else "\n"
    if "\n" not in before and lore.content[:1] not in ("", "-"):
        before = newline
    return f"{opening}{_frontmatter(yaml, lore, ours, newline)}{FENCE}{before}{lore.content}{after}".encode()


def _frontmatter(yaml: str, lore: TervaEntry, ours: dict[str, Any], newline: str) -> str:
    wanted = {name: getattr(lore, name) for name in DEFAULTS}
    if yaml and (edited := _edited(yaml, wanted, ours, newline)) is not None:
        return edited
    # Anchors and the like can make a frontmatter impossible to edit by line. Then it stays as a comment.
    fresh = (_lines(name, value, newline) for name, value in (wanted | {OURS: ours}).items())
    return "".join(fresh) + _commented(yaml, newline)


def _edited(yaml: str, wanted: dict[str, Any], ours: dict[str, Any], newline: str) -> str | None:
    try:
        old = parse_frontmatter(yaml)
        wanted = wanted | {
            OURS: {key: raw for key, raw in old.ours.items() if key not in extra_frontmatter.NAMES} | ours
        }
        edited = "".join(_edited_blocks(yaml, old, wanted, newline))
        new = old if edited == yaml else parse_frontmatter(edited)
    except FormatError:
        return None
    is_right = _said(new) == wanted and not _faults(new, wanted) and edited.endswith("\n")
    return edited if is_right and (edited == yaml or not _ENDS_FRONTMATTER.search(edited)) else None


def _edited_blocks(yaml: str, old: Frontmatter, wanted: dict[str, Any], newline: str) -> Iterator[str]:
    said, faults = _said(old), _faults(old, wanted)
    changed = {name: value for name, value in wanted.items() if name in faults or value != said[name]}
    seen = set()
    for name, lines, remarks in _blocks(yaml, old):
        if name in seen or (name in faults and name in wanted):
            yield _commented(lines, newline)
        elif name not in changed:
            yield lines
        if name in changed:
            yield _lines(name, changed.pop(name), newline)
        yield remarks
        seen.add(name)
    yield from (_lines(name, value, newline) for name, value in changed.items())


def _said(frontmatter: Frontmatter) -> dict[str, Any]:
    return DEFAULTS | frontmatter.fields | {OURS: frontmatter.ours}


def _faults(frontmatter: Frontmatter, wanted: dict[str, Any]) -> set[str]:
    return {*frontmatter.type_errors, *(frontmatter.unknown_words if wanted["enabled"] else ())}


def _blocks(yaml: str, frontmatter: Frontmatter) -> Iterator[tuple[str | None, str, str]]:
    """Returns each key, its lines, and the comments and blank lines after them."""
    edges = [*(start for _, start in frontmatter.starts), len(yaml)]
    yield None, "", yaml[: edges[0]]
    for (name, start), end in zip(frontmatter.starts, edges[1:], strict=True):
        lines = yaml[start:end].splitlines(keepends=True)
        own = len(lines)
        while own > 1 and (lines[own - 1].startswith("#") or not lines[own - 1].strip()):
            own -= 1
        yield name, "".join(lines[:own]), "".join(lines[own:])


def _lines(name: str, value: Any, newline: str) -> str:
    if name == OURS:
        inside = "".join(f"  {spell(key)}: {spell(raw)}{newline}" for key, raw in value.items())
        return inside and f"{OURS}:{newline}{inside}"
    return "" if value == DEFAULTS[name] else f"{name}: {spell(value)}{newline}"


def _commented(text: str, newline: str) -> str:
    lines = (line if line.isprintable() else spell(line) for line in text.splitlines())
    return "".join(f"# {line}{newline}" for line in lines)
