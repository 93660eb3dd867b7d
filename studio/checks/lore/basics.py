"""Entries that cannot fire, or that add nothing when they do."""

from collections.abc import Iterator

from studio.checks import rules
from studio.checks.problem import Problem
from studio.checks.reading import CheckedEntry
from studio.engine.javascript.values import trim
from studio.lore import fields
from studio.lore.fields import Position

_POSITIONS = frozenset(Position)


def incomplete(item: CheckedEntry) -> Iterator[Problem]:
    """At most one, as a heading or a fresh entry has neither text nor keys."""
    get, is_terva = item.entry.get, item.book.is_terva
    if not trim(get(fields.CONTENT)) and (is_terva or not get(fields.AUTOMATION_ID)):
        outcome = "terva skips it" if is_terva else "it adds nothing to the prompt"
        fix = item.fix("Switch it off", (fields.DISABLED, True))
        yield item.problem(rules.EMPTY_CONTENT, f"It has no text, so {outcome}.", fix, cause="empty")
    elif not (item.keys or item.is_constant or (get(fields.VECTORIZED) and not is_terva)):
        message = (
            f"It has no keys and is not always on, so {'terva skips it' if is_terva else 'it never fires'}."
        )
        if not is_terva and any(key and not trim(key) for key in get(fields.KEYS)):
            message = "It has no key but a blank one, which SillyTavern finds in nearly any text."
        yield item.problem(rules.NO_KEYS, message, cause=message)


def never_fires(item: CheckedEntry) -> Iterator[Problem]:
    get = item.entry.get
    chance, depth = get(fields.PROBABILITY), get(fields.SCAN_DEPTH)
    if get(fields.USE_PROBABILITY) and (chance is None or chance <= 0):
        message = (
            f"Its chance is {'not set' if chance is None else '0%'}, so it fails every roll and never fires."
        )
        fix = item.fix("Set it to 100%", (fields.PROBABILITY, 100))
        yield item.problem(rules.ZERO_CHANCE, message, fix, cause="chance")
    if depth is not None and depth <= 0 and item.keys and not (item.is_constant or get(fields.VECTORIZED)):
        message = (
            "With a scan depth of 0 SillyTavern searches nothing, not even other entries, so it never fires."
        )
        fix = item.fix("Use the profile’s depth", (fields.SCAN_DEPTH, None))
        yield item.problem(rules.ZERO_SCAN_DEPTH, message, fix, cause="depth")


def never_inserted(item: CheckedEntry) -> Iterator[Problem]:
    position = item.entry.get(fields.POSITION)
    outcome = "so SillyTavern spends budget on it and never inserts it."
    if position not in _POSITIONS:
        fix = item.fix("Put it before the character", (fields.POSITION, int(Position.BEFORE_CHARACTER)))
        lack = "It has no position" if position is None else f"There is no position {position}"
        yield item.problem(rules.MISSING_POSITION, f"{lack}, {outcome}", fix, cause="position")
    elif position == Position.OUTLET and not trim(item.entry.get(fields.OUTLET_NAME)):
        yield item.problem(rules.OUTLET_WITHOUT_NAME, f"Its outlet has no name, {outcome}")
