"""Chances and groups that leave nothing to chance."""

from collections import defaultdict
from collections.abc import Iterator

from studio.checks.lore.circles import ByCircle
from studio.checks.problem import Problem, Rule, Scope, Severity, check
from studio.checks.reading import CheckContext, CheckedEntry
from studio.common.english import quoted
from studio.lore import fields
from studio.lore.features import Feature

ZERO_CHANCE = Rule("zero-chance", Severity.WARNING, "Chance of 0")
GROUP_OF_ONE = Rule("group-of-one", Severity.HINT, "Group of one")


@check(Scope.ENTRY, needs=Feature.CHANCE)
def zero_chance(item: CheckedEntry) -> Iterator[Problem]:
    chance = item.entry.get(fields.PROBABILITY)
    if item.rolls and (chance is None or chance <= 0):
        message = (
            "Its chance is not set, so it never fires."
            if chance is None
            else "Its chance is 0%, so it never fires."
        )
        fixes = [item.fix("Set it to 100%", (fields.PROBABILITY, 100), safe=True), item.switch_off()]
        yield item.problem(ZERO_CHANCE, message, fixes, "chance", never_fires=True)


@check(Scope.ALL_BOOKS, needs=Feature.GROUPS)
def groups_of_one(context: CheckContext) -> Iterator[Problem]:
    members: defaultdict[str, list[CheckedEntry]] = defaultdict(list)
    for item in context.items():
        for name in item.groups:
            members[name].append(item)
    spellings: defaultdict[str, list[str]] = defaultdict(list)
    for name in members:
        spellings[name.strip().lower()].append(name)
    for name, items in members.items():
        filed = ByCircle((item, item.book.scope) for item in items)
        for item in items:
            if all(other is item for other in filed.met_by(item.book.scope)):
                message = (
                    f"No other entry that is on is in the group {quoted(name)}, so the group decides nothing."
                )
                alike = [each for each in spellings[name.strip().lower()] if each != name]
                rest = [each for each in item.groups if each != name]
                fixes = [
                    item.fix("Take it out of the group", (fields.GROUP, ", ".join(rest)), safe=not alike)
                ]
                if alike:
                    message += f" {quoted(alike[0])} is another group: letter case and spaces count."
                    if any(each is not item and each.book.meets(item.book) for each in members[alike[0]]):
                        joined = fields.GROUP, ", ".join([*rest, alike[0]])
                        fixes.insert(
                            0, item.fix(f"Join {quoted(alike[0])}", joined, general="Join the other group")
                        )
                yield item.problem(GROUP_OF_ONE, message, fixes, cause="alone")
