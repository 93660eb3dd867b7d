"""Secondary keys that do nothing, or that no text can satisfy."""

from collections.abc import Iterator

from studio.checks.problem import Fix, Problem, Rule, Scope, Severity, check
from studio.checks.reading import CheckedEntry
from studio.common.english import quoted
from studio.engine.javascript.values import trim
from studio.engine.loaded_lore import logic_holds
from studio.lore import fields
from studio.lore.features import Feature
from studio.lore.fields import Logic

SECONDARY_NEVER_HOLDS = Rule("secondary-keys-never-hold", Severity.ERROR, "Secondary keys always fail")
SECONDARY_IGNORED = Rule("secondary-keys-ignored", Severity.WARNING, "Secondary keys are ignored")
SECONDARY_ALWAYS_HOLDS = Rule(
    "secondary-keys-always-hold", Severity.HINT, "Secondary keys always pass", presumes_firing=True
)

_LOGICS = frozenset(Logic)


@check(Scope.ENTRY, needs=Feature.SECONDARY_KEYS)
def ignored_secondary_keys(item: CheckedEntry) -> Iterator[Problem]:
    get = item.entry.get
    if not any(map(trim, get(fields.SECONDARY_KEYS))):
        return
    if item.is_constant:
        if get(fields.SELECTIVE):
            message = "It is constant, so its secondary keys are never tested."
            by_keys = item.fix("Let its keys fire it", (fields.CONSTANT, False))
            can_be_keyed = item.has_keys and get(fields.CONSTANT)
            fixes = [_remove_all(item), by_keys if can_be_keyed else None]
            yield item.problem(SECONDARY_IGNORED, message, fixes, cause="constant")
    elif item.has_keys and not get(fields.SELECTIVE):
        message = f"“{fields.SELECTIVE.label}” is off, so its secondary keys are never tested."
        fix = item.fix("Use them", (fields.SELECTIVE, True))
        yield item.problem(SECONDARY_IGNORED, message, [fix, _remove_all(item)], cause="switch")


@check(Scope.KEYED_ENTRY)
def settled_secondary_keys(item: CheckedEntry) -> Iterator[Problem]:
    if not (item.loaded.secondary and item.has_keys):
        return
    if item.logic not in _LOGICS:
        message = f"{item.book.host.label} knows no secondary logic {item.logic}, so the entry never fires."
        fixes = [item.fix("Use AND ANY", (fields.LOGIC, int(Logic.AND_ANY))), _remove_all(item)]
        yield item.problem(SECONDARY_NEVER_HOLDS, message, fixes, never_fires=True)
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
        message = (
            f"It never fires: a blank secondary key makes {logic} always fail."
            if blanks
            else (
                f"It never fires: {quoted(item.keys[0])} itself matches a secondary key that {logic} forbids."
            )
        )
        yield item.problem(SECONDARY_NEVER_HOLDS, message, _removals(item), never_fires=True)
    elif not blanks:
        message = f"Each of its keys passes {logic} by itself, so the secondary keys block nothing."
        yield item.problem(SECONDARY_ALWAYS_HOLDS, message, _removals(item), cause="always")


def _remove_all(item: CheckedEntry) -> Fix:
    return item.fix("Remove the secondary keys", (fields.SECONDARY_KEYS, []))


def _removals(item: CheckedEntry) -> Iterator[Fix]:
    written = item.entry.get(fields.SECONDARY_KEYS)
    telling = [each for each in item.secondary if not any(_implies(item, key, each) for key in item.keys)]
    kept = [each for each in written if trim(each) in telling]
    if 0 < len(kept) < len(written):
        yield item.fix("Remove the secondary keys that cause it", (fields.SECONDARY_KEYS, kept))
    yield _remove_all(item)


def _implies(item: CheckedEntry, key: str, other: str) -> bool:
    """Tells whether every text that holds the key holds the other too."""
    if item.folded(key) == item.folded(other):
        return True
    return not (item.is_regex(key) or item.is_regex(other)) and item.matches(other, key)
