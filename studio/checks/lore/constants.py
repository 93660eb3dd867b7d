"""Constant entries that leave no room for others. Each host knows how its budget counts them."""

from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Protocol

from studio.checks.lore.circles import ByCircle
from studio.checks.problem import Fix, Problem, Rule, Severity
from studio.checks.reading import CheckContext, CheckedBook, CheckedEntry
from studio.checks.remedies import raise_budget
from studio.checks.request import EVERYWHERE
from studio.common.english import counted, listed
from studio.lore import fields
from studio.lore.features import Feature
from studio.tokens.tokenizer import utf8_length

CONSTANTS_FILL_BUDGET = Rule("constants-fill-budget", Severity.WARNING, "Constant entries fill the budget")

_MARGIN = 0.8  # a fix aims this far below the budget


class Meter(Protocol):
    """How a host holds entries against its budget."""

    outcome: str  # a sentence on what happens when constant entries fill it
    framing: int = 0  # tokens that it counts besides the texts

    def budget(self, book: CheckedBook) -> int: ...

    def cost(self, item: CheckedEntry) -> int: ...

    def total(self, items: list[CheckedEntry]) -> int:
        return sum(map(self.cost, items))

    def is_sure(self, item: CheckedEntry) -> bool:
        """Tells whether a constant entry fires on every turn."""
        return True


def constants_over_budget(context: CheckContext, meter: Meter) -> Iterator[Problem]:
    constants = {book: own for book in context.books if (own := _sure_to_fire(book.items, meter))}
    everywhere = [book for book in constants if EVERYWHERE in book.scope.circles]
    owned = ByCircle((book, book.scope) for book in constants if EVERYWHERE not in book.scope.circles)
    # For each way of being bound: the first such book, and who joins those that apply everywhere.
    first = {book.scope.always_with: book for book in reversed(constants)}
    joiners = {book: set(owned.always_with(book.scope)) for book in first.values()}
    places = {book: place for place, book in enumerate(constants)}
    sizes = {book: sum(utf8_length(item.text) + 1 for item in own) for book, own in constants.items()}
    shared_size = sum(sizes[book] for book in everywhere)
    full: dict[CheckedBook, list[set[CheckedBook]]] = {}  # by one of their books
    for book in sorted(joiners, key=lambda each: (len(joiners[each]), places[each])):
        joined, budget = joiners[book], meter.budget(book)
        size = shared_size + sum(sizes[each] for each in joined) + meter.framing
        # No token is shorter than a byte.
        if size < budget or any(other <= joined for each in joined for other in full.get(each, ())):
            continue
        items = [
            item
            for each in sorted([*everywhere, *joined], key=places.__getitem__)
            for item in constants[each]
        ]
        for item in items:
            context.runtime.checkpoint()
            meter.cost(item)  # remembered, so that the count of them all takes only a moment
        if (tokens := meter.total(items) + meter.framing) >= budget:
            largest = sorted(constants[book], key=meter.cost, reverse=True)
            message = (
                f"Constant entries take {counted(tokens, 'token')} of a budget of {budget:,}."
                f" {meter.outcome} Largest here: {listed([item.name for item in largest[:3]])}."
            )
            fixes = [
                raise_budget(context, tokens / _MARGIN),
                *_fewer_constants(items, tokens - budget * _MARGIN, meter.cost),
            ]
            yield largest[0].problem(CONSTANTS_FILL_BUDGET, message, fixes, related=largest[1:3])
            if not joined:
                return
            full.setdefault(book if book in joined else next(iter(joined)), []).append(joined)


def _fewer_constants(
    items: list[CheckedEntry], excess: float, cost: Callable[[CheckedEntry], int]
) -> Iterator[Fix]:
    largest = sorted(items, key=cost, reverse=True)
    # Where no entry can be constant, it is a key that keeps one on.
    keyed = [
        item
        for item in largest
        if item.entry.get(fields.CONSTANT) and item.has_keys and item.has(Feature.ALWAYS_ON)
    ]
    for label, able, change in (
        ("Let keys fire the largest", keyed, (fields.CONSTANT, False)),
        ("Switch the largest off", largest, (fields.DISABLED, True)),
    ):
        saved = accumulate(map(cost, able))
        if count := next((number for number, total in enumerate(saved, 1) if total >= excess), 0):
            yield Fix(f"{label} ({count:,})", tuple(item.revision(change) for item in able[:count]))


def _sure_to_fire(items: list[CheckedEntry], meter: Meter) -> list[CheckedEntry]:
    """Of a group only one fires; the shortest is counted."""
    chosen: dict[object, CheckedEntry] = {}
    for item in sorted((each for each in items if each.is_constant), key=lambda each: len(each.text)):
        if meter.is_sure(item):
            chosen.setdefault(tuple(item.groups) or item, item)
    return list(chosen.values())
