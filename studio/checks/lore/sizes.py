"""Entries that the budget cannot hold."""

from collections.abc import Iterator

from studio.checks import rules
from studio.checks.lore.circles import ByCircle
from studio.checks.problem import Problem
from studio.checks.reading import CheckContext, CheckedBook, CheckedEntry
from studio.checks.request import EVERYWHERE
from studio.common.english import counted, listed
from studio.formats.terva.writer import LONGEST_QUIET_TEXT
from studio.lore import fields
from studio.tokens.tokenizer import utf8_length

_LARGE_SHARE = 0.5  # of the budget
_LARGE_SHARE_IF_LONG = 0.1


def oversized(context: CheckContext) -> Iterator[Problem]:
    for item in context.items():
        size = utf8_length(item.text)
        if not context.is_terva:
            yield from _over_budget(item, size, context)
        elif size > LONGEST_QUIET_TEXT:
            message = f"Its text has {size:,} bytes. terva loads it, but warns past {LONGEST_QUIET_TEXT:,}."
            yield item.problem(rules.OVERSIZED, message)


def _over_budget(item: CheckedEntry, size: int, context: CheckContext) -> Iterator[Problem]:
    budget = item.book.settings.budget
    limit = budget * (_LARGE_SHARE_IF_LONG if size > LONGEST_QUIET_TEXT else _LARGE_SHARE)
    if size < limit:  # no token is shorter than a byte
        return
    tokens = context.meter.count(item.text)
    if tokens + context.meter.framing >= budget and not item.entry.get(fields.IGNORE_BUDGET):
        message = (
            f"With {counted(tokens, 'token')} it never fits the budget of {budget:,}:"
            " it is cut, and so is every entry behind it."
        )
        yield item.problem(rules.OVERSIZED, message, cause="never fits")
    elif tokens >= limit and budget:
        message = (
            f"With {counted(tokens, 'token')} it takes {tokens / budget:.0%} of the budget of {budget:,},"
            " and can crowd other entries out."
        )
        yield item.problem(rules.OVERSIZED, message, cause="crowds")


def constants_fill_budget(context: CheckContext) -> Iterator[Problem]:
    """terva keeps its constants outside the budget."""
    constants = {book: own for book in context.books if (own := _sure_to_fire(book.items))}
    everywhere = [book for book in constants if EVERYWHERE in book.standing.circles]
    owned = ByCircle((book, book.standing) for book in constants if EVERYWHERE not in book.standing.circles)
    # For each way of being bound: the first such book, and who joins those that apply everywhere.
    first = {book.standing.always_with: book for book in reversed(constants)}
    companies = {book: set(owned.always_with(book.standing)) for book in first.values()}
    places = {book: place for place, book in enumerate(constants)}
    sizes = {book: sum(utf8_length(item.text) + 1 for item in own) for book, own in constants.items()}
    shared_size, budget = sum(sizes[book] for book in everywhere), context.settings.budget
    full: dict[CheckedBook, list[set[CheckedBook]]] = {}  # by one of their books
    for book in sorted(companies, key=lambda each: (len(companies[each]), places[each])):
        company = companies[book]
        size = shared_size + sum(sizes[each] for each in company) + context.meter.framing
        # No token is shorter than a byte.
        if size < budget or any(other <= company for each in company for other in full.get(each, ())):
            continue
        items = [
            item
            for each in sorted([*everywhere, *company], key=places.__getitem__)
            for item in constants[each]
        ]
        for item in items:
            context.runtime.checkpoint()
            context.meter.count(item.text)  # remembered, so that the count of them all takes only a moment
        tokens = context.meter.count_lines(item.text for item in items) + context.meter.framing
        if tokens >= budget:
            largest = sorted(constants[book], key=lambda item: -context.meter.count(item.text))
            message = (
                f"Always-on entries take {counted(tokens, 'token')} of a budget of {budget:,}."
                " On every turn something is cut, and no entry ranked behind them fits."
                f" Largest here: {listed([item.name for item in largest[:3]])}."
            )
            yield largest[0].problem(rules.CONSTANTS_FILL_BUDGET, message, related=largest[1:3])
            if not company:
                return
            full.setdefault(book if book in company else next(iter(company)), []).append(company)


def _sure_to_fire(items: list[CheckedEntry]) -> list[CheckedEntry]:
    """Of a group only one fires; the shortest is counted."""
    chosen: dict[object, CheckedEntry] = {}
    for item in sorted((each for each in items if each.is_constant), key=lambda each: len(each.text)):
        get = item.entry.get
        people = get(fields.CHARACTER_FILTER) or {}
        rolls = get(fields.USE_PROBABILITY) and (get(fields.PROBABILITY) or 0) < 100
        waits = get(fields.DELAY_UNTIL_RECURSION) or get(fields.COOLDOWN) or get(fields.TRIGGERS)
        if not (rolls or waits or people.get("names") or people.get("tags")):
            chosen.setdefault(get(fields.GROUP) or item, item)
    return list(chosen.values())
