"""Secondary keys that do nothing, or that no text can satisfy."""

from collections.abc import Iterator

from studio.checks.problem import Problem, Rule, Scope, Severity, check
from studio.checks.reading import CheckedEntry
from studio.common.english import quoted
from studio.engine.javascript.values import trim
from studio.engine.loaded_lore import logic_holds
from studio.lore import fields
from studio.lore.fields import Logic

SECONDARY_NEVER_HOLDS = Rule("secondary-keys-never-hold", Severity.ERROR, "Secondary keys can never hold")
SECONDARY_IGNORED = Rule("secondary-keys-ignored", Severity.WARNING, "Secondary keys are ignored")
SECONDARY_ALWAYS_HOLDS = Rule("secondary-keys-always-hold", Severity.HINT, "Secondary keys always hold")

_LOGICS = frozenset(Logic)


@check(Scope.ENTRY)
def ignored_secondary_keys(item: CheckedEntry) -> Iterator[Problem]:
    get = item.entry.get
    if not any(map(trim, get(fields.SECONDARY_KEYS))):
        return
    if item.is_constant:
        if get(fields.SELECTIVE):
            message = "It is always on, so its secondary keys are never tested."
            yield item.problem(SECONDARY_IGNORED, message, cause="constant")
    elif item.has_keys and not get(fields.SELECTIVE):
        message = f"“{fields.SELECTIVE.label}” is off, so a key alone fires it, whatever its secondary keys."
        fix = item.fix("Use them", (fields.SELECTIVE, True))
        yield item.problem(SECONDARY_IGNORED, message, fix, cause="switch")


@check(Scope.KEYED_ENTRY)
def settled_secondary_keys(item: CheckedEntry) -> Iterator[Problem]:
    if not (item.loaded.secondary and item.has_keys):
        return
    if item.logic not in _LOGICS:
        message = f"{item.book.host.label} knows no secondary logic {item.logic}, so the entry never fires."
        yield item.problem(SECONDARY_NEVER_HOLDS, message)
        return
    if item.varying.keys:
        return
    # A key of spaces always matches, and an empty one never does.
    blanks = [key is not None for key in item.loaded.secondary if not (key and key.text)]
    logic = Logic(item.logic).name.replace("_", " ")
    can_hold = can_fail = False
    for key in item.keys:
        # The fewest secondary keys that a text with this key can hold, and the most.
        fewest = [_implies(item, key, other) for other in item.secondary] + blanks
        most = [True] * len(item.secondary) + blanks
        outcomes = logic_holds(item.logic, fewest), logic_holds(item.logic, most)
        can_hold, can_fail = can_hold or any(outcomes), can_fail or not all(outcomes)
        if can_hold and can_fail:
            return
    if not can_hold:
        why = (
            "of a blank secondary key" if blanks else f"{quoted(item.keys[0])} itself matches what it forbids"
        )
        yield item.problem(SECONDARY_NEVER_HOLDS, f"It never fires: {logic} cannot hold, because {why}.")
    elif not blanks:
        message = f"Each of its keys satisfies {logic} by itself, so the secondary keys hold nothing back."
        yield item.problem(SECONDARY_ALWAYS_HOLDS, message, cause="always")


def _implies(item: CheckedEntry, key: str, other: str) -> bool:
    """Tells whether every text that holds the key holds the other too."""
    if item.folded(key) == item.folded(other):
        return True
    return not (item.is_regex(key) or item.is_regex(other)) and item.matches(other, key)
