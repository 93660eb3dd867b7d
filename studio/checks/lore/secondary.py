"""Secondary keys that do nothing, or that no text can satisfy."""

from collections.abc import Iterator

from studio.checks import rules
from studio.checks.problem import Problem
from studio.checks.reading import CheckedEntry
from studio.common.english import quoted
from studio.engine.javascript.values import trim
from studio.hosts.sillytavern.scan.matcher import logic_holds
from studio.lore import fields
from studio.lore.fields import Logic

_LOGICS = frozenset(Logic)


def ignored_secondary_keys(item: CheckedEntry) -> Iterator[Problem]:
    get = item.entry.get
    if not any(map(trim, get(fields.SECONDARY_KEYS))):
        return
    if item.is_constant:
        if get(fields.SELECTIVE):
            message = "It is always on, so its secondary keys are never tested."
            yield item.problem(rules.SECONDARY_IGNORED, message, cause="constant")
    elif item.keys and not get(fields.SELECTIVE):
        message = f"“{fields.SELECTIVE.label}” is off, so a key alone fires it, whatever its secondary keys."
        fix = item.fix("Use them", (fields.SELECTIVE, True))
        yield item.problem(rules.SECONDARY_IGNORED, message, fix, cause="switch")


def settled_secondary_keys(item: CheckedEntry) -> Iterator[Problem]:
    get = item.entry.get
    written = get(fields.SECONDARY_KEYS) if get(fields.SELECTIVE) else []
    if item.book.is_terva:
        written = list(item.secondary)
    if not (written and item.keys):
        return
    if item.logic not in _LOGICS:
        message = f"SillyTavern knows no secondary logic {item.logic}, so the entry never fires."
        yield item.problem(rules.SECONDARY_NEVER_HOLDS, message)
        return
    blanks = [bool(key) for key in written if not trim(key)]  # spaces always match, and nothing never does
    logic = Logic(item.logic).name.replace("_", " ")
    can_hold = can_fail = False
    for key in item.keys:
        # The fewest secondary keys that a text with this key can hold, and the most.
        fewest = [_brings(item, key, other) for other in item.secondary] + blanks
        most = [True] * len(item.secondary) + blanks
        outcomes = logic_holds(item.logic, fewest), logic_holds(item.logic, most)
        can_hold, can_fail = can_hold or any(outcomes), can_fail or not all(outcomes)
        if can_hold and can_fail:
            return
    if not can_hold:
        why = (
            "of a blank secondary key" if blanks else f"{quoted(item.keys[0])} itself matches what it forbids"
        )
        yield item.problem(
            rules.SECONDARY_NEVER_HOLDS, f"It never fires: {logic} cannot hold, because {why}."
        )
    elif not blanks:
        message = f"Each of its keys satisfies {logic} by itself, so the secondary keys hold nothing back."
        yield item.problem(rules.SECONDARY_ALWAYS_HOLDS, message, cause="always")


def _brings(item: CheckedEntry, key: str, other: str) -> bool:
    """Whether every text that holds the key holds the other too."""
    if item.folded(key) == item.folded(other):
        return True
    return not (item.is_regex(key) or item.is_regex(other)) and item.matches(other, key)
