"""Fixes that several rules offer."""

import re
from collections.abc import Collection, Mapping

from studio.checks.problem import Fix, Revision
from studio.checks.reading import CheckContext, CheckedBook, CheckedEntry
from studio.common.english import listed, quoted
from studio.engine.javascript.values import trim
from studio.lore import fields
from studio.lore.features import Feature
from studio.lore.suggestions import suggest_keys

# Unlike \b, these know the letters of every script. They need the u flag.
WORD_START, WORD_END = r"(?<!\p{L})", r"(?!\p{L})"
_REGEX_SYNTAX = re.compile(r"[\\^$.*+?()[\]{}|/]")
_MOST_KEYS_OFFERED = 2


def escaped(text: str) -> str:
    """Python's own escapes are errors in a JavaScript regex with the u flag."""
    return _REGEX_SYNTAX.sub(r"\\\g<0>", text)


def regex_key(item: CheckedEntry, body: str) -> str:
    return f"/{body}/{'' if item.case_sensitive else 'i'}{'u' if 'p{L}' in body else ''}"


def always_on(item: CheckedEntry) -> Fix:
    if item.has(Feature.WILDCARDS) and not item.has(Feature.ALWAYS_ON):
        keys = fields.KEYS, list(dict.fromkeys([*item.entry.get(fields.KEYS), "*"]))
        return item.fix("Make it constant, with the key “*”", (fields.CONSTANT, True), keys)
    return item.fix("Make it constant", (fields.CONSTANT, True))


def replace_keys(
    item: CheckedEntry, label: str, new: Mapping[str, str], *, safe: bool = False, general: str = ""
) -> Fix | None:
    """Returns None if a key has no replacement, or is made by a macro."""
    if not (all(new.values()) and _are_written(item, new)):
        return None
    return item.fix_keys(label, lambda key: [new.get(trim(key), key)], safe=safe, general=general)


def remove_keys(item: CheckedEntry, unwanted: Collection[str], *, safe: bool = False) -> list[Fix | None]:
    """An entry is not left without a key: it is offered new ones, or is switched off."""
    if not _are_written(item, unwanted):
        return []
    if all(trim(key) in unwanted or not trim(key) for key in item.entry.get(fields.KEYS)):
        return [*suggested_keys(item, unwanted), item.switch_off()]
    label = f"Remove {listed(list(map(quoted, unwanted)), most=2)}"
    return [
        item.fix_keys(
            label, lambda key: [] if trim(key) in unwanted else [key], safe=safe, general="Remove the key"
        )
    ]


def suggested_keys(item: CheckedEntry, unwanted: Collection[str] = ()) -> list[Fix]:
    """Each takes the place of all its keys."""
    names = [name for name, _ in item.book.speakers]
    keyless = item.entry.with_value(fields.KEYS, [])
    found = suggest_keys(keyless, taken=unwanted, names=names, is_caught=lambda key: "*" in key or "|" in key)
    found = [key for key in found if item.matches(key, key)]  # a host's word rule may miss it
    return [
        item.fix(f"Use the key {quoted(key)}", (fields.KEYS, [key]), general="Use a suggested key")
        for key in found[:_MOST_KEYS_OFFERED]
    ]


def as_whole_words(item: CheckedEntry, keys: Collection[str]) -> list[Fix | None]:
    if not item.has(Feature.REGEX_KEYS):
        return []
    ways = {"Match only the whole word": WORD_END, "Match only the start of a word": ""}
    return [
        replace_keys(item, label, {key: regex_key(item, WORD_START + escaped(key) + end) for key in keys})
        for label, end in ways.items()
    ]


def shorten(item: CheckedEntry, most: int) -> Fix | None:
    """Keeps at most that many characters, up to the end of a sentence. The rest is not lost."""
    text, notes = item.entry.get(fields.CONTENT), item.entry.get(fields.NOTES)
    ends = [each.end() for each in re.finditer(r"[.!?](?=\s)|[。！？\n]", text[:most])]
    if not ends or text != item.text or not trim(kept := text[: ends[-1]].rstrip()):
        return None
    moved = "\n\n".join(filter(None, [notes, text[ends[-1] :].strip()]))
    return item.fix("Move the end of its text to Notes", (fields.CONTENT, kept), (fields.NOTES, moved))


def change_settings_file(book: CheckedBook, label: str, name: str, value: object) -> Fix | None:
    """Changes the file that governs the book, or gives the book one."""
    if (file := book.host.settings_file) is None:
        return None
    governing_id = file.in_force(book.request).governing_id or book.id
    owner = next(each.lorebook.book for each in book.request.books if each.lorebook.book.id == governing_id)
    values = {name: value, file.marker: True}
    revision = Revision(owner.id, values, {each: owner.values.get(each) for each in values})
    return Fix(f"{label} in {file.name}", (revision,))


def raise_budget(context: CheckContext, least: float) -> Fix | None:
    profile, budget = context.request.profile, int(least // 100 + 1) * 100
    if budget >= profile.context:
        return None
    revision = Revision(profile.id, {"budget": budget}, {"budget": profile.budget}, part="")
    return Fix(f"Raise the profile’s budget to {budget:,}", (revision,))


def _are_written(item: CheckedEntry, keys: Collection[str]) -> bool:
    get = item.entry.get
    return set(map(trim, (*get(fields.KEYS), *get(fields.SECONDARY_KEYS)))).issuperset(keys)
