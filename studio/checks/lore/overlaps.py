"""What entries and books have in common: keys, groups and text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import ceil
from typing import Any

from studio.checks import rules
from studio.checks.lore.circles import ByCircle
from studio.checks.problem import Problem
from studio.checks.reading import CheckContext, CheckedBook, CheckedEntry
from studio.checks.request import EVERYWHERE
from studio.common.english import listed, quoted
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


def overlaps(context: CheckContext) -> Iterator[Problem]:
    """A copied book is one problem, and a copied entry does not also share its keys."""
    by_text: defaultdict[str, list[CheckedEntry]] = defaultdict(list)
    for item in context.items():
        if text := " ".join(item.text.lower().split()):
            by_text[text].append(item)
    twins = [items for items in by_text.values() if len(items) > 1]
    copies = dict(_copied_books(twins, context))
    for copy, (original, shared) in copies.items():
        message = (
            f"{shared:,} of its {len(copy.items):,} entries have the same text in {quoted(original.name)}."
        )
        if copy.meets(original) and original.meets(copy):
            message += " With both in play, the prompt gets that text twice."
        yield Problem(rules.DUPLICATE_BOOK.name, rules.DUPLICATE_BOOK.severity, copy.id, None, message)
    passed_over = {item for copy in copies for item in copy.items}
    for items in twins:
        context.runtime.checkpoint()
        yield from _duplicates([item for item in items if item not in passed_over], passed_over)
    yield from _shared_keys(context, passed_over)


def groups_of_one(context: CheckContext) -> Iterator[Problem]:
    members: defaultdict[str, list[CheckedEntry]] = defaultdict(list)
    for item in context.items():
        for name in _groups(item):
            members[name].append(item)
    spellings: defaultdict[str, list[str]] = defaultdict(list)
    for name in members:
        spellings[name.strip().lower()].append(name)
    for name, items in members.items():
        filed = _filed(items)
        for item in items:
            if all(other is item for other in filed.met_by(item.book.standing)):
                message = (
                    f"No other entry that is on is in the group {quoted(name)}, so the group decides nothing."
                )
                if alike := [each for each in spellings[name.strip().lower()] if each != name]:
                    message += f" {quoted(alike[0])} is another group: letter case and spaces count."
                yield item.problem(rules.GROUP_OF_ONE, message, cause="alone")


def _groups(item: CheckedEntry) -> list[str]:
    written = "" if item.book.is_terva else item.entry.get(fields.GROUP)
    return list(dict.fromkeys(filter(None, map(str.lstrip, written.split(","))))) if written else []


def _filed(items: Iterable[CheckedEntry]) -> ByCircle[CheckedEntry]:
    return ByCircle((item, item.book.standing) for item in items)


def _copied_books(
    twins: list[list[CheckedEntry]], context: CheckContext
) -> Iterator[tuple[CheckedBook, tuple[CheckedBook, int]]]:
    """The original is the larger book, or else the earlier."""
    texts: dict[CheckedBook, set[int]] = {book: set() for book in context.books}  # as places among the twins
    for number, items in enumerate(twins):
        for item in items:
            texts[item.book].add(number)
    holders: defaultdict[int, list[CheckedBook]] = defaultdict(list)
    filed: defaultdict[int, ByCircle[CheckedBook]] = defaultdict(ByCircle)
    for copy in sorted(context.books, key=lambda book: -len(book.items)):
        context.runtime.checkpoint()
        own, standing = texts[copy], copy.standing
        needed = max(_FEWEST_IN_A_COPY, ceil(_SAME_BOOK_SHARE * len(copy.items)))
        # An original lacks few of these texts, so it has one of the rarest.
        rarest = sorted(own, key=lambda number: (len(twins[number]), number))[: max(len(own) - needed + 1, 0)]
        # Cards that never meet may each carry the same world.
        meets_all = not standing.is_bound or EVERYWHERE in standing.circles
        lists = (holders[number] if meets_all else filed[number].met_by(standing) for number in rarest)
        tried = set()
        for original in (book for books in lists for book in books if book not in tried):
            tried.add(original)
            if (shared := len(own & texts[original])) >= needed:
                yield copy, (original, shared)
                break
        for number in own:
            holders[number].append(copy)
            filed[number].add(copy, standing)


def _duplicates(items: list[CheckedEntry], passed_over: set[CheckedEntry]) -> Iterator[Problem]:
    originals: defaultdict[str, ByCircle[CheckedEntry]] = defaultdict(ByCircle)  # by their conditions
    kinds = set()  # one original stands for all of its circles and groups
    for item in items:
        conditions, standing = _conditions(item), item.book.standing
        original = next(_firing_with(item, originals[conditions]), None)
        if original is None:
            if (kind := (conditions, standing.circles, *_groups(item))) not in kinds:
                kinds.add(kind)
                originals[conditions].add(item, standing)
            continue
        passed_over.add(item)
        message = (
            f"It has the same text as {original.name_beside(item)}. When both fire, the prompt gets it twice."
        )
        is_spare = item.book is original.book and _rules_of(item) == _rules_of(original)
        fix = item.fix("Switch this copy off", (fields.DISABLED, True)) if is_spare else None
        yield item.problem(rules.DUPLICATE_ENTRY, message, fix, original.entry.id, [original])


def _rules_of(item: CheckedEntry) -> list[object]:
    return [item.entry.get(each) for each in fields.ENTRY_FIELDS if each not in _LABELS]


def _firing_with(item: CheckedEntry, others: ByCircle[CheckedEntry]) -> Iterator[CheckedEntry]:
    groups = set(_groups(item))
    return (each for each in others.met_by(item.book.standing) if groups.isdisjoint(_groups(each)))


def _conditions(item: CheckedEntry) -> str:
    values = () if item.book.is_terva else map(item.entry.get, _CONDITIONS)
    return repr([_names_and_tags(each) if isinstance(each, dict) else each or None for each in values])


def _names_and_tags(people: JsonObject) -> JsonObject | None:
    return people if people.get("names") or people.get("tags") else None


def _shared_keys(context: CheckContext, passed_over: set[CheckedEntry]) -> Iterator[Problem]:
    owners: defaultdict[object, dict[CheckedEntry, str]] = defaultdict(dict)
    for item in context.items():
        if not item.is_constant and item not in passed_over:
            test = (item.logic, frozenset(map(item.folded, item.secondary))) if item.secondary else None
            conditions = _conditions(item)
            for key in item.keys:
                owners[item.folded(key), test, conditions].setdefault(item, key)
    shared: defaultdict[tuple[CheckedEntry, ...], list[str]] = defaultdict(list)  # the newest owner first
    for keys in owners.values():
        context.runtime.checkpoint()
        for last, *others in _sharers(list(keys)) if len(keys) > 1 else ():
            shared[last, *others].append(keys[last])
    for (item, *others), texts in shared.items():
        context.runtime.checkpoint()
        names = [each.name_beside(item) for each in others[:3]] + [""] * (len(others) - 3)
        message = (
            f"It shares {listed(list(map(quoted, texts)))} with {listed(names)}, so one mention fires"
            f" {'both' if len(others) == 1 else f'all {len(others) + 1:,}'}."
        )
        yield item.problem(rules.SHARED_KEY, message, cause="shared", related=others[:_MOST_RELATED])


def _sharers(items: list[CheckedEntry]) -> Iterator[list[CheckedEntry]]:
    """Sets of one key's owners: the newest that is left, and then those that can fire with it."""
    filed, gone = _filed(items), set()
    rivals: defaultdict[tuple[str, ...], list[CheckedEntry]] = defaultdict(list)
    for item in items:
        rivals[tuple(_groups(item))].append(item)
    for last in (item for item in reversed(items) if item not in gone):
        filed.discard(last, last.book.standing)
        if leaving := list(_firing_with(last, filed)):
            yield [last, *leaving]
        elif groups := tuple(_groups(last)):  # its rivals need not each be held against one another
            leaving = rivals[groups]
        gone.update(leaving)
        for item in leaving:
            filed.discard(item, item.book.standing)
