"""What entries and books have in common: keys, groups and text."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import ceil
from typing import Any

from studio.checks.lore.circles import ByCircle
from studio.checks.problem import Fix, Problem, Revision, Rule, Scope, Severity, Subject, check
from studio.checks.reading import CheckContext, CheckedBook, CheckedEntry
from studio.checks.request import EVERYWHERE
from studio.common.english import listed, quoted
from studio.engine.javascript.values import trim
from studio.lore import fields
from studio.lore.features import Feature
from studio.lore.field import Field
from studio.lore.record import JsonObject

DUPLICATE_BOOK = Rule("duplicate-book", Severity.WARNING, "Duplicate book")
DUPLICATE_ENTRY = Rule("duplicate-entry", Severity.WARNING, "Duplicate entry")
SHARED_KEY = Rule("shared-key", Severity.HINT, "Shared key", most_listed=25, presumes_firing=True)

_SAME_BOOK_SHARE = 0.8
_FEWEST_IN_A_COPY = 3
_MOST_RELATED = 20
_MOST_KEEPERS = 3
# Entries that differ in one of these are meant to take turns.
_CONDITIONS: tuple[Field[Any], ...] = (
    fields.CHARACTER_FILTER,
    fields.TRIGGERS,
    fields.DELAY,
    fields.DELAY_UNTIL_RECURSION,
)
_LABELS = (fields.TITLE, fields.ADD_MEMO)


@check(Scope.ALL_BOOKS)
def overlaps(context: CheckContext) -> Iterator[Problem]:
    """A copied book is one problem, and a copied entry does not also share its keys."""
    by_text: defaultdict[str, list[CheckedEntry]] = defaultdict(list)
    for item in context.items():
        whole = item.text if item.varying.text is None else item.entry.get(fields.CONTENT)
        if text := " ".join(whole.lower().split()):
            by_text[text].append(item)
    alike = [items for items in by_text.values() if len(items) > 1]
    copies = dict(_copied_books(alike, context))
    for copy, (original, shared) in copies.items():
        message = (
            f"{shared:,} of its {len(copy.items):,} entries have the same text in {quoted(original.name)}."
        )
        if copy.meets(original) and original.meets(copy):
            message += " If both are used, the prompt gets that text twice."
        fix = Fix(
            "Switch this book off", (Revision(copy.id, {"enabled": False}, {"enabled": True}, part=""),)
        )
        yield Problem(DUPLICATE_BOOK, Subject(copy.id, copy.id), message, (fix,))
    reported = {item for copy in copies for item in copy.items}
    for items in alike:
        context.runtime.checkpoint()
        yield from _duplicates([item for item in items if item not in reported], reported)
    yield from _shared_keys(context, reported)


def _copied_books(
    alike: list[list[CheckedEntry]], context: CheckContext
) -> Iterator[tuple[CheckedBook, tuple[CheckedBook, int]]]:
    """The original is the larger book, or else the earlier."""
    texts: dict[CheckedBook, set[int]] = {book: set() for book in context.books}  # as places among the alike
    for number, items in enumerate(alike):
        for item in items:
            texts[item.book].add(number)
    holders: defaultdict[int, list[CheckedBook]] = defaultdict(list)
    filed: defaultdict[int, ByCircle[CheckedBook]] = defaultdict(ByCircle)
    for copy in sorted(context.books, key=lambda book: -len(book.items)):
        context.runtime.checkpoint()
        own, scope = texts[copy], copy.scope
        needed = max(_FEWEST_IN_A_COPY, ceil(_SAME_BOOK_SHARE * len(copy.items)))
        # An original lacks few of these texts, so it has one of the rarest.
        rarest = sorted(own, key=lambda number: (len(alike[number]), number))[: max(len(own) - needed + 1, 0)]
        # Cards that never meet may each carry the same world.
        meets_all = not scope.is_bound or EVERYWHERE in scope.circles
        lists = (holders[number] if meets_all else filed[number].met_by(scope) for number in rarest)
        tried = set()
        for original in (book for books in lists for book in books if book not in tried):
            tried.add(original)
            if (shared := len(own & texts[original])) >= needed:
                yield copy, (original, shared)
                break
        for number in own:
            holders[number].append(copy)
            filed[number].add(copy, scope)


def _duplicates(items: list[CheckedEntry], reported: set[CheckedEntry]) -> Iterator[Problem]:
    originals: defaultdict[str, ByCircle[CheckedEntry]] = defaultdict(ByCircle)  # by their conditions
    kinds = set()  # one original stands for all of its circles and groups
    for item in items:
        conditions, scope = _conditions(item), item.book.scope
        original = next(_firing_with(item, originals[conditions]), None)
        if original is None:
            if (kind := (conditions, scope.circles, *item.groups)) not in kinds:
                kinds.add(kind)
                originals[conditions].add(item, scope)
            continue
        reported.add(item)
        message = (
            f"It has the same text as {original.name_beside(item)}. When both fire, the prompt gets it twice."
        )
        is_spare = item.book is original.book and _rules_of(item) == _rules_of(original)
        off = item.fix("Switch this copy off", (fields.DISABLED, True), safe=is_spare)
        yield item.problem(
            DUPLICATE_ENTRY, message, [_merge(item, original), off], original.entry.id, [original]
        )


def _merge(copy: CheckedEntry, original: CheckedEntry) -> Fix | None:
    kept = original.entry.get(fields.KEYS)
    if not (new := [key for key in copy.entry.get(fields.KEYS) if trim(key) and key not in kept]):
        return None
    revisions = original.revision((fields.KEYS, [*kept, *new])), copy.revision((fields.DISABLED, True))
    return Fix("Give its keys to the other, and switch it off", revisions)


def _rules_of(item: CheckedEntry) -> list[object]:
    return [item.entry.get(each) for each in fields.ENTRY_FIELDS if each not in _LABELS]


def _firing_with(item: CheckedEntry, others: ByCircle[CheckedEntry]) -> Iterator[CheckedEntry]:
    groups = set(item.groups)
    return (each for each in others.met_by(item.book.scope) if groups.isdisjoint(each.groups))


def _conditions(item: CheckedEntry) -> str:
    values = map(item.entry.get, _CONDITIONS) if item.has(Feature.FILTERS) else ()
    return repr([_names_and_tags(each) if isinstance(each, dict) else each or None for each in values])


def _names_and_tags(people: JsonObject) -> JsonObject | None:
    return people if people.get("names") or people.get("tags") else None


def _shared_keys(context: CheckContext, reported: set[CheckedEntry]) -> Iterator[Problem]:
    owners: defaultdict[object, dict[CheckedEntry, str]] = defaultdict(dict)
    uses = Counter(item.folded(key) for item in context.items() for key in item.keys)
    for item in context.items():
        repeated = [key for key in item.keys if uses[item.folded(key)] > 1 and item.key(key).can_match]
        if repeated and not (item.is_constant or item.never_fires or item in reported):
            test = (item.logic, frozenset(map(item.folded, item.secondary))) if item.secondary else None
            conditions = _conditions(item)
            for key in repeated:
                owners[item.folded(key), test, conditions].setdefault(item, key)
    shared: defaultdict[tuple[CheckedEntry, ...], list[str]] = defaultdict(list)  # the newest owner first
    for keys in owners.values():
        context.runtime.checkpoint()
        for last, *others in _sharers(list(keys)) if len(keys) > 1 else ():
            shared[last, *others].append(keys[last])
    for (item, *others), texts in shared.items():
        context.runtime.checkpoint()
        names = [each.name_beside(item) for each in others[:3]] + [""] * (len(others) - 3)
        message = f"It shares {listed(list(map(quoted, texts)))} with {listed(names)}. " + (
            "One mention fires both." if len(others) == 1 else f"One mention fires all {len(others) + 1:,}."
        )
        fixes = _unsharings([item, *others], texts)
        yield item.problem(SHARED_KEY, message, fixes, cause="shared", related=others[:_MOST_RELATED])


def _unsharings(items: list[CheckedEntry], keys: list[str]) -> Iterator[Fix]:
    """The likeliest to keep a key is an entry that has no other, or that has it for its title."""
    folded = set(map(items[0].folded, keys))
    written = {item: item.entry.get(fields.KEYS) for item in items}
    left = {
        item: [key for key in own if item.folded(trim(key)) not in folded] for item, own in written.items()
    }
    can_lose = {item for item in items if any(map(trim, left[item])) and left[item] != written[item]}
    ranked = sorted(items, key=lambda each: (each in can_lose, each.folded(each.entry.label) not in folded))
    for keeper in ranked[:_MOST_KEEPERS] if len(items) <= _MOST_RELATED else ranked[:1]:
        if can_lose.issuperset(losers := [each for each in items if each is not keeper]):
            revisions = tuple(each.revision((fields.KEYS, left[each])) for each in losers)
            yield Fix(f"Keep it only in {keeper.name}", revisions, general_label="Keep each key in one entry")
    if all(each.has(Feature.GROUPS) for each in items):
        name = keys[0].replace(",", " ").strip()
        revisions = tuple(each.revision((fields.GROUP, ", ".join([*each.groups, name]))) for each in items)
        yield Fix("Group them, so that one fires", revisions)
    elif not can_lose.issuperset(ranked[1:]):
        revisions = tuple(each.revision((fields.DISABLED, True)) for each in ranked[1:])
        yield Fix(f"Switch off all but {ranked[0].name}", revisions, general_label="Switch off all but one")


def _sharers(items: list[CheckedEntry]) -> Iterator[list[CheckedEntry]]:
    """Yields sets of one key's owners: the newest that is left, and then those that can fire with it."""
    filed, gone = ByCircle((item, item.book.scope) for item in items), set()
    rivals: defaultdict[tuple[str, ...], list[CheckedEntry]] = defaultdict(list)
    for item in items:
        rivals[tuple(item.groups)].append(item)
    for last in (item for item in reversed(items) if item not in gone):
        filed.discard(last, last.book.scope)
        if leaving := list(_firing_with(last, filed)):
            yield [last, *leaving]
        elif groups := tuple(last.groups):  # its rivals need not each be held against one another
            leaving = rivals[groups]
        gone.update(leaving)
        for item in leaving:
            filed.discard(item, item.book.scope)
