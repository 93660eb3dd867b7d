"""RisuAI's decorators, in a book that another host plays."""

from collections.abc import Iterator

from studio.checks.problem import Problem, Rule, Scope, Severity, check
from studio.checks.reading import CheckedEntry
from studio.common.english import listed, quoted
from studio.formats.risu.card_decorators import decorators_as_fields
from studio.lore import fields
from studio.lore.features import Feature

UNREAD_DECORATORS = Rule("unread-decorators", Severity.WARNING, "Decorators are not followed")


@check(Scope.ENTRY)
def unread_decorators(item: CheckedEntry) -> Iterator[Problem]:
    # A host without positions would not follow the fields either.
    if item.has(Feature.DECORATORS) or Feature.POSITIONS not in item.book.host.features:
        return
    is_in_card = item.book.lore.card.book_id == item.book.id
    changes = decorators_as_fields(item.entry.values, stays_in_card=is_in_card)
    if unsaid := [quoted(each.label) for each in changes if each is not fields.CONTENT]:
        message = (
            f"{item.book.host.label} does not follow the decorators (@@ lines) in its text."
            f" These fields can say the same: {listed(unsaid)}."
        )
        fix = item.fix("Turn the decorators into fields", *changes.items())
        yield item.problem(UNREAD_DECORATORS, message, [fix], cause="decorators")
