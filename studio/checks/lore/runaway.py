"""Regex keys that take too long."""

from collections.abc import Iterator

from studio.checks.problem import Problem, Rule, Scope, Severity, check
from studio.checks.reading import CheckedEntry
from studio.checks.remedies import remove_keys
from studio.common.english import listed, quoted
from studio.engine.javascript.runaway import Verdict
from studio.lore.features import Feature

RUNAWAY_REGEX = Rule("runaway-regex", Severity.ERROR, "Regex is too slow")
UNTRIED_REGEX = Rule("untried-regex", Severity.WARNING, "Regex was not tried")


@check(Scope.KEYED_ENTRY, needs=Feature.REGEX_KEYS)
def runaway_regexes(item: CheckedEntry) -> Iterator[Problem]:
    runaways = [key for key, verdict in item.unusable.items() if verdict is Verdict.RUNAWAY]
    if untried := [key for key in item.unusable if key not in runaways]:
        message = f"Other regexes took too long, so this was not tried: {listed(list(map(quoted, untried)))}."
        yield item.problem(UNTRIED_REGEX, message, remove_keys(item, untried), cause="untried")
    if runaways:
        message = (
            f"The regex {quoted(runaways[0])} takes far too long on text that nearly matches,"
            f" and would freeze {item.book.host.label}. Look for a repeat inside or beside another."
        )
        yield item.problem(RUNAWAY_REGEX, message, remove_keys(item, runaways))
