"""Find and replace over titles, keys and text."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import regex

from studio.common.english import counted
from studio.common.errors import StudioError
from studio.common.progress import Progress
from studio.lore import fields
from studio.lore.entry import Entry
from studio.lore.field import Field, Kind
from studio.project.edit import Edit
from studio.project.library import Library

MOST_SECONDS = 3
SEARCHABLE: tuple[Field[Any], ...] = (fields.TITLE, fields.KEYS, fields.SECONDARY_KEYS, fields.CONTENT)
_BEFORE, _AFTER = 36, 120
_REFERENCE = regex.compile(r"[$\\](\d)|\$(&)|\$(\$)|\\([nt\\$])")
_ESCAPES = {"n": "\n", "t": "\t"}


@dataclass(frozen=True)
class Query:
    find: str
    replacement: str = ""
    is_regex: bool = False
    match_case: bool = False
    whole_words: bool = False
    within: tuple[Field[Any], ...] = SEARCHABLE


@dataclass(frozen=True, slots=True)
class Replacement:
    """A replacement holds all the matches in one field of one entry, and an excerpt around the first."""

    entry: Entry
    field: Field[Any]
    value: str | list[str]  # afterwards
    matches: int
    excerpt: tuple[str, str, str, str]  # before, old, new, after


def find_replacements(
    entries: Iterable[Entry], query: Query, progress: Progress | None = None
) -> list[Replacement]:
    """Releases the GIL while it matches and gives up on a runaway pattern, so it is safe on a thread."""
    if not query.find:
        return []
    replacer = _Replacer(query)
    found: list[Replacement] = []
    for entry in entries:
        if progress:
            progress.check()
        found += filter(None, (replacer.replace_in(entry, field) for field in query.within))
    return found


def replace_all(library: Library, replacements: Sequence[Replacement]) -> Edit:
    changed: dict[str, Entry] = {}
    for each in replacements:
        entry = changed.get(each.entry.id) or library.find(Entry, each.entry.id)
        if entry is None or entry.get(each.field) != each.entry.get(each.field):
            raise StudioError(
                f"“{each.entry.label}” has changed since it was searched. Nothing was replaced."
            )
        changed[entry.id] = entry.with_value(each.field, each.value)
    return Edit(f"replace in {counted(len(changed), 'entry')}", list(changed.values()))


class _Replacer:
    def __init__(self, query: Query) -> None:
        self._query = query
        self._deadline = time.monotonic() + MOST_SECONDS
        source = query.find if query.is_regex else regex.escape(query.find)
        flags = regex.MULTILINE | (0 if query.match_case else regex.IGNORECASE)
        try:
            self._pattern = regex.compile(source, flags)
            if query.whole_words:
                self._pattern = regex.compile(rf"(?<!\w)(?:{source})(?!\w)", flags)
        except (regex.error, OverflowError, RecursionError) as error:
            raise StudioError(f"That is not a valid pattern: {error}.") from error
        wanted = (int(found[1]) for found in _REFERENCE.finditer(query.replacement) if found[1])
        if query.is_regex and (highest := max(wanted, default=0)) > self._pattern.groups:
            raise StudioError(f"The replacement uses group {highest}, which the pattern does not have.")

    def replace_in(self, entry: Entry, field: Field[Any]) -> Replacement | None:
        value = entry.get(field)
        excerpts: list[tuple[str, str, str, str]] = []
        if field.kind is Kind.KEYS:
            pairs = [(key, self._replace(key, excerpts)) for key in value]
            # A key that was replaced by nothing goes; a blank one would match nearly anything.
            result: str | list[str] = [new for old, new in pairs if new.strip() or new == old]
        else:
            result = self._replace(value, excerpts)
        return Replacement(entry, field, result, len(excerpts), excerpts[0]) if excerpts else None

    def _replace(self, text: str, excerpts: list[tuple[str, str, str, str]]) -> str:
        def substitute(match: regex.Match[str]) -> str:
            new, (start, end) = self._expand(match), match.span()
            before = "…" * (start > _BEFORE) + text[max(start - _BEFORE, 0) : start]
            excerpts.append(excerpts[0] if excerpts else (before, match[0], new, text[end : end + _AFTER]))
            return new

        try:
            if not self._query.is_regex:
                return self._pattern.sub(substitute, text)
            return self._pattern.sub(
                substitute, text, concurrent=True, timeout=max(self._deadline - time.monotonic(), 0.1)
            )
        except TimeoutError as error:
            raise StudioError("That pattern takes too long, and was stopped.") from error

    def _expand(self, match: regex.Match[str]) -> str:
        def refer(reference: regex.Match[str]) -> str:
            group, whole, dollar, escape = reference.groups()
            if group or whole:
                return match[int(group or 0)] or ""
            return str(dollar or _ESCAPES.get(escape, escape))

        return (
            _REFERENCE.sub(refer, self._query.replacement)
            if self._query.is_regex
            else self._query.replacement
        )
