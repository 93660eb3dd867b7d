"""Entries that the budget cannot hold."""

from collections.abc import Iterator

from studio.activation.phrases import counted, listed
from studio.checks import rules
from studio.checks.problem import Problem
from studio.checks.reading import Item, Survey
from studio.formats.terva.writer import LONGEST_QUIET_TEXT
from studio.lore import fields
from studio.tokens.tokenizer import utf8_length

_LARGE_SHARE = 0.5  # of the budget
_LARGE_SHARE_IF_LONG = 0.1


def oversized(survey: Survey) -> Iterator[Problem]:
    for item in survey.items():
        size = utf8_length(item.text)
        if not survey.is_terva:
            yield from _over_budget(item, size, survey)
        elif size > LONGEST_QUIET_TEXT:
            message = f"Its text has {size:,} bytes. terva loads it, but warns past {LONGEST_QUIET_TEXT:,}."
            yield item.problem(rules.OVERSIZED, message)


def _over_budget(item: Item, size: int, survey: Survey) -> Iterator[Problem]:
    budget = item.book.settings.budget
    limit = budget * (_LARGE_SHARE_IF_LONG if size > LONGEST_QUIET_TEXT else _LARGE_SHARE)
    if size < limit:  # no token is shorter than a byte
        return
    tokens = survey.meter.count(item.text)
    if tokens + survey.meter.framing >= budget and not item.entry.get(fields.IGNORE_BUDGET):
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


def constants_fill_budget(survey: Survey) -> Iterator[Problem]:
    """terva keeps its constants outside the budget."""
    constants = {book.id: _sure_to_fire(book.items) for book in survey.books}
    full: list[frozenset[str]] = []
    for book in sorted(survey.books, key=lambda each: len(each.standing.always_with)):
        company, budget = book.standing.always_with, book.settings.budget
        if not constants[book.id] or any(each <= company for each in full):
            continue
        items = [item for book_id, own in constants.items() if book_id in company for item in own]
        sizes = {}
        for item in items:
            survey.runtime.checkpoint()
            sizes[item] = survey.meter.count(item.text)
        tokens = survey.meter.count_lines(item.text for item in items) + survey.meter.framing
        if tokens >= budget:
            full.append(company)
            largest = sorted(constants[book.id], key=lambda item: -sizes[item])
            message = (
                f"Always-on entries take {counted(tokens, 'token')} of a budget of {budget:,}."
                " On every turn something is cut, and no entry ranked behind them fits."
                f" Largest here: {listed([item.name for item in largest[:3]])}."
            )
            yield largest[0].problem(rules.CONSTANTS_FILL_BUDGET, message, related=largest[1:3])


def _sure_to_fire(items: list[Item]) -> list[Item]:
    """Of a group only one fires; the shortest is counted."""
    chosen: dict[object, Item] = {}
    for item in sorted((each for each in items if each.is_constant), key=lambda each: len(each.text)):
        get = item.entry.get
        people = get(fields.CHARACTER_FILTER) or {}
        rolls = get(fields.USE_PROBABILITY) and (get(fields.PROBABILITY) or 0) < 100
        waits = get(fields.DELAY_UNTIL_RECURSION) or get(fields.COOLDOWN) or get(fields.TRIGGERS)
        if not (rolls or waits or people.get("names") or people.get("tags")):
            chosen.setdefault(get(fields.GROUP) or item, item)
    return list(chosen.values())
