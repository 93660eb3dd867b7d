"""What an entry asks for that terva does not have. Verdicts and exports both say so."""

from collections.abc import Iterator

from studio.formats.terva.entry import as_file
from studio.lore import fields
from studio.lore.entry import Entry
from studio.lore.fields import Logic, Position
from studio.lore.keys import looks_like_regex

_SOURCES = tuple(each for each in fields.ENTRY_FIELDS if each.section == fields.SOURCES)
_SIDES = (Position.BEFORE_CHARACTER, Position.AFTER_CHARACTER)


def lacks(entry: Entry) -> Iterator[str]:
    """Yields a sentence for each thing that terva has none of, with what comes of that."""
    get = entry.get
    chance, people = get(fields.PROBABILITY), get(fields.CHARACTER_FILTER) or {}
    if any(map(looks_like_regex, (*get(fields.KEYS), *get(fields.SECONDARY_KEYS)))):
        yield "terva has no regex keys: they are searched for as plain text"
    if get(fields.USE_PROBABILITY) and chance is not None and chance < 100:
        yield "terva has no probability: every match fires"
    if get(fields.STICKY) or get(fields.COOLDOWN) or get(fields.DELAY):
        yield "terva has no timers: sticky, cooldown and delay are ignored"
    if get(fields.GROUP).strip():
        yield "terva has no groups: every member can fire"
    if get(fields.POSITION) not in _SIDES:
        yield (
            "terva has no placement by depth, note, example or outlet: "
            "the text goes among the “after” entries"
        )
    if get(fields.WHOLE_WORDS) is not None:
        yield "terva has no whole-word setting for one entry: lore.json decides for all"
    if get(fields.SCAN_DEPTH) == 0:
        yield "terva has no scan depth of 0: the usual depth applies"
    if get(fields.IGNORE_BUDGET) and not get(fields.CONSTANT):
        yield "terva has no way to ignore the budget: any keyed entry can be cut"
    if get(fields.DELAY_UNTIL_RECURSION):
        yield "terva has no waiting for recursion: the chat can fire any entry"
    if get(fields.TRIGGERS) or people.get("names") or people.get("tags"):
        yield "terva has no filters: they are ignored"
    if any(map(get, _SOURCES)):
        yield "terva has no scanning of the card or persona: only the chat is searched"
    if get(fields.VECTORIZED):
        yield "terva has no vector matching: only keys fire an entry"
    if get(fields.CONTENT).startswith("@@"):
        yield "terva has no decorators: their lines stay in the text"


def unsupported_in_file(entry: Entry) -> Iterator[str]:
    yield from lacks(entry)
    if any("{{" in text for text in (entry.get(fields.CONTENT), *entry.get(fields.KEYS))):
        yield "terva has no macros in lore files: macros such as {{char}} stay as written"
    if isinstance(order := entry.get(fields.ORDER), float) and order % 1:
        yield "terva has no fractional order: the fraction is dropped"


def card_changes(entry: Entry) -> Iterator[str]:
    """Rules that a lore file would keep, and a card does not."""
    lore = as_file(entry.values)
    if lore.secondary_keys and not lore.constant and entry.get(fields.LOGIC) != Logic.AND_ANY:
        yield f"terva reads {lore.logic.upper().replace('_', ' ')} in a card as AND ANY"
    if lore.scan_depth:
        yield "terva ignores an entry’s own scan depth in a card"
    if lore.prevent_recursion or lore.exclude_recursion:
        yield "terva ignores an entry’s recursion switches in a card"
