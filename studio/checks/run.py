"""Runs the shared checks and a host's own."""

from collections.abc import Iterable

from studio.checks.lore import (
    basics,
    broad_keys,
    chance,
    constants,
    decorators,
    inside_words,
    key_syntax,
    macros,
    orders,
    overlaps,
    recursion,
    runaway,
    secondary,
)
from studio.checks.problem import Check, CheckFunction, Problem, Scope
from studio.checks.reading import CheckContext
from studio.checks.request import CheckRequest
from studio.engine.host import Host
from studio.engine.runtime import Runtime

# Within a scope, checks run in the order of these modules, and the host's own run last.
MODULES = (
    basics,
    key_syntax,
    secondary,
    macros,
    decorators,
    broad_keys,
    inside_words,
    runaway,
    recursion,
    overlaps,
    chance,
    orders,
    constants,
)


def find_problems(host: Host, request: CheckRequest, runtime: Runtime | None = None) -> list[Problem]:
    """Checks in this process, where nothing stops a runaway regex. Books are best checked in the worker."""
    checks: dict[Scope, list[CheckFunction]] = {scope: [] for scope in Scope}
    for each in (each for module in (*MODULES, host.checks) for each in vars(module).values()):
        if isinstance(each, Check) and (each.needs is None or each.needs in host.features):
            checks[each.scope].append(each.run)
    of_keyed = checks[Scope.ENTRY] + checks[Scope.KEYED_ENTRY]
    context = CheckContext(host, request, runtime or Runtime())
    problems: list[Problem] = []
    try:
        context.read()
        for item in context.items():
            for run in checks[Scope.ENTRY] if item.is_constant else of_keyed:
                problems += run(item)
        wider: dict[Scope, Iterable[object]] = {
            Scope.BOOK: context.books,
            Scope.ALL_BOOKS: [context],
        }
        for scope, subjects in wider.items():
            problems += (found for run in checks[scope] for subject in subjects for found in run(subject))
        silent = {item.entry.id for item in context.items() if item.never_fires}
        return [
            each for each in problems if not (each.rule.presumes_firing and each.subject.record_id in silent)
        ]
    finally:
        context.release()
