"""What entries and books have in common: keys, groups and text."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from studio.activation.phrases import listed, quoted
from studio.checks import rules
from studio.checks.problem import Problem
from studio.checks.reading import CheckedBook, Item, Survey
from studio.lore import fields
from studio.lore.field import Field
from studio.lore.record import JsonObject

_SAME_BOOK_SHARE = 0.8
_FEWEST_IN_A_COPY = 3
_MOST_RELATED = 20
# Entries that differ in one of these are meant to take turns.
_CONDITIONS: tuple[Field[Any], ...] = (
    fields.CHARACTER_FILTER,
    fields.TRIGGERS,
    fields.DELAY,
    fields.DELAY_UNTIL_RECURSION,
)
_LABELS = (fields.TITLE, fields.ADD_MEMO)


def overlaps(survey: Survey) -> Iterator[Problem]:
    """A copied book is one problem, and a copied entry does not also share its keys."""
    by_text: defaultdict[str, list[Item]] = defaultdict(list)
    for item in survey.items():
        if text := " ".join(item.text.lower().split()):
            by_text[text].append(item)
    twins = [items for items in by_text.values() if len(items) > 1]
    copies = dict(_copied_books(twins))
    for copy, (original, shared) in copies.items():
        message = (
            f"{shared:,} of its {len(copy.items):,} entries have the same text in {quoted(original.name)}."
        )
        if copy.meets(original) and original.meets(copy):
            message += " With both in play, the prompt gets that text twice."
        yield Problem(rules.DUPLICATE_BOOK.name, rules.DUPLICATE_BOOK.severity, copy.id, None, message)
    passed_over = {item for copy in copies for item in copy.items}
    for items in twins:
        survey.runtime.checkpoint()
        yield from _duplicates([item for item in items if item not in passed_over], passed_over)
    yield from _shared_keys(survey, passed_over)


def groups_of_one(survey: Survey) -> Iterator[Problem]:
    members: defaultdict[str, list[Item]] = defaultdict(list)
    for item in survey.items():
        for name in _groups(item):
            members[name].append(item)
    spellings: defaultdict[str, list[str]] = defaultdict(list)
    for name in members:
        spellings[name.strip().lower()].append(name)
    for name, items in members.items():
        for item in items:
            if not any(other is not item and item.book.meets(other.book) for other in items):
                message = (
                    f"No other entry that is on is in the group {quoted(name)}, so the group decides nothing."
                )
                if alike := [each for each in spellings[name.strip().lower()] if each != name]:
                    message += f" {quoted(alike[0])} is another group: letter case and spaces count."
                yield item.problem(rules.GROUP_OF_ONE, message, cause="alone")


def _groups(item: Item) -> list[str]:
    written = "" if item.book.is_terva else item.entry.get(fields.GROUP)
    return list(dict.fromkeys(filter(None, map(str.lstrip, written.split(","))))) if written else []


def _copied_books(twins: list[list[Item]]) -> Iterator[tuple[CheckedBook, tuple[CheckedBook, int]]]:
    shared: Counter[tuple[CheckedBook, CheckedBook]] = Counter()
    for items in twins:
        books = list(dict.fromkeys(item.book for item in items))
        shared.update((first, later) for at, first in enumerate(books) for later in books[at + 1 :])
    for (first, later), count in shared.items():
        # Cards that never meet may each carry the same world.
        original, copy = (later, first) if len(first.items) < len(later.items) else (first, later)
        is_alike = count >= max(_FEWEST_IN_A_COPY, _SAME_BOOK_SHARE * len(copy.items))
        if is_alike and (first.meets(later) or later.meets(first) or not copy.standing.is_bound):
            yield copy, (original, count)


def _duplicates(items: list[Item], passed_over: set[Item]) -> Iterator[Problem]:
    # By their conditions; one stands for all of its book and groups.
    originals: defaultdict[str, dict[object, Item]] = defaultdict(dict)
    for item in items:
        earlier = originals[_conditions(item)]
        original = next((each for each in earlier.values() if _can_fire_together(item, each)), None)
        if original is None:
            earlier.setdefault((item.book, *_groups(item)), item)
            continue
        passed_over.add(item)
        message = (
            f"It has the same text as {original.name_beside(item)}. When both fire, the prompt gets it twice."
        )
        is_spare = item.book is original.book and _rules_of(item) == _rules_of(original)
        fix = item.fix("Switch this copy off", (fields.DISABLED, True)) if is_spare else None
        yield item.problem(rules.DUPLICATE_ENTRY, message, fix, original.entry.id, [original])


def _rules_of(item: Item) -> list[object]:
    return [item.entry.get(each) for each in fields.ENTRY_FIELDS if each not in _LABELS]


def _can_fire_together(item: Item, other: Item) -> bool:
    return item.book.meets(other.book) and set(_groups(item)).isdisjoint(_groups(other))


def _conditions(item: Item) -> str:
    values = () if item.book.is_terva else map(item.entry.get, _CONDITIONS)
    return repr([_names_and_tags(each) if isinstance(each, dict) else each or None for each in values])


def _names_and_tags(people: JsonObject) -> JsonObject | None:
    return people if people.get("names") or people.get("tags") else None


def _shared_keys(survey: Survey, passed_over: set[Item]) -> Iterator[Problem]:
    owners: defaultdict[object, dict[Item, str]] = defaultdict(dict)
    for item in survey.items():
        if not item.is_constant and item not in passed_over:
            test = (item.logic, frozenset(map(item.folded, item.secondary))) if item.secondary else None
            conditions = _conditions(item)
            for key in item.keys:
                owners[item.folded(key), test, conditions].setdefault(item, key)
    shared: defaultdict[tuple[Item, ...], list[str]] = defaultdict(list)  # the newest owner first
    for keys in owners.values():
        survey.runtime.checkpoint()
        rest = list(keys)
        while len(rest) > 1:
            last = rest.pop()
            if others := [each for each in rest if _can_fire_together(last, each)]:
                shared[last, *others].append(keys[last])
                taken = set(others)
                rest = [each for each in rest if each not in taken]
            elif _groups(last):  # its rivals need not each be held against one another
                rest = [each for each in rest if _groups(each) != _groups(last)]
    for (item, *others), texts in shared.items():
        survey.runtime.checkpoint()
        names = [each.name_beside(item) for each in others[:3]] + [""] * (len(others) - 3)
        message = (
            f"It shares {listed(list(map(quoted, texts)))} with {listed(names)}, so one mention fires"
            f" {'both' if len(others) == 1 else f'all {len(others) + 1:,}'}."
        )
        yield item.problem(rules.SHARED_KEY, message, cause="shared", related=others[:_MOST_RELATED])
