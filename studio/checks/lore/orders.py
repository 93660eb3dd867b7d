"""Books in which order does not say what matters. Each host knows when its budget makes that count."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate

from studio.checks.problem import Fix, Problem, Rule, Severity, Subject
from studio.checks.reading import CheckedBook, CheckedEntry
from studio.common.english import figure
from studio.common.word_frequency import EVERYDAY
from studio.lore import fields

EQUAL_ORDERS = Rule("equal-orders", Severity.HINT, "Orders are all equal")

_FEWEST, _NEARLY_ALL = 10, 0.9
_LEVELS = 5  # few, so that the book keeps its place among other books


def equal_orders(
    book: CheckedBook,
    budget: int,
    costs: Iterable[int],
    is_over: Callable[[int, int], bool],
    decider: str = "their place in the file",
) -> Iterator[Problem]:
    """Order decides nothing while the whole book fits. Only as many costs are taken as it needs to tell."""
    if (tied := _tied_entries(book)) and any(is_over(total, budget) for total in accumulate(costs)):
        yield _problem(book, tied, budget, decider)


def _tied_entries(book: CheckedBook) -> list[CheckedEntry]:
    """Returns those with the book's usual order, if nearly all have it."""
    by_order = [
        item for item in book.items if item.loaded.precedence == (fields.ORDER, item.entry.get(fields.ORDER))
    ]
    orders = Counter(item.entry.get(fields.ORDER) for item in by_order)
    for order, count in orders.most_common(1):
        if count >= max(_FEWEST, _NEARLY_ALL * len(book.items)):
            return [item for item in by_order if item.entry.get(fields.ORDER) == order]
    return []


def _problem(book: CheckedBook, tied: list[CheckedEntry], budget: int, decider: str) -> Problem:
    order, total = tied[0].entry.get(fields.ORDER), len(book.items)
    fact = (
        f"All {total:,} entries have the order {figure(order)}."
        if len(tied) == total
        else f"{len(tied):,} of its {total:,} entries have the order {figure(order)}."
    )
    message = (
        f"{fact} When the budget of {budget:,} is full,"
        f" {decider} decides which are cut, not how much they matter."
    )
    fixes = [_ranked(book, tied, "Rank short entries higher", lambda _: 0)]
    if book.evidence:
        fixes.insert(0, _ranked(book, tied, "Rank by how often the chats name them", _mentions))
    return Problem(EQUAL_ORDERS, Subject(book.id, book.id), message, tuple(fixes))


def _mentions(item: CheckedEntry) -> int:
    item.book.context.runtime.checkpoint()
    said = (key for key in item.keys if item.book.evidence.holding(key))
    return sum(item.times_said(key) for key in said if item.book.commonness(key) < EVERYDAY)


def _ranked(
    book: CheckedBook, tied: list[CheckedEntry], label: str, worth: Callable[[CheckedEntry], int]
) -> Fix:
    """Entries that were above the others stay above them."""
    order = tied[0].entry.get(fields.ORDER)
    rising = sorted(tied, key=lambda item: (item.is_constant, worth(item), -len(item.text)))
    steps = {item: place * _LEVELS // len(rising) for place, item in enumerate(rising)}
    steps |= {item: _LEVELS - 1 for item in book.items if item.entry.get(fields.ORDER) > order}
    raised = (
        item.revision((fields.ORDER, item.entry.get(fields.ORDER) + step))
        for item, step in steps.items()
        if step
    )
    return Fix(label, tuple(raised))
