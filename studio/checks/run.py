"""Runs every check. To add one, declare its rule in `rules.py` and list its function here."""

from collections.abc import Callable, Iterator

from studio.checks.lore import (
    basics,
    broad_keys,
    key_syntax,
    macros,
    overlaps,
    recursion,
    secondary,
    sizes,
    terva,
)
from studio.checks.problem import Problem
from studio.checks.reading import CheckContext, CheckedEntry
from studio.checks.request import CheckRequest
from studio.engine.runtime import Runtime
from studio.lore.profile import Host

EntryCheck = Callable[[CheckedEntry], Iterator[Problem]]
ContextCheck = Callable[[CheckContext], Iterator[Problem]]

_OF_ENTRIES: dict[Host | None, tuple[EntryCheck, ...]] = {
    None: (basics.incomplete, secondary.ignored_secondary_keys, macros.unknown_macros),
    Host.SILLYTAVERN: (basics.never_fires, basics.never_inserted),
    Host.TERVA: (terva.unsupported,),
}
# The host never looks at the keys of an entry that is always on.
_OF_KEYED_ENTRIES: dict[Host | None, tuple[EntryCheck, ...]] = {
    None: (
        key_syntax.blank_keys,
        key_syntax.repeated_keys,
        key_syntax.lists_as_keys,
        secondary.settled_secondary_keys,
        broad_keys.common_words,
        broad_keys.own_names,
    ),
    Host.SILLYTAVERN: (key_syntax.patterns,),
    Host.TERVA: (key_syntax.unspaced_whole_words,),
}
_OF_ALL_BOOKS: dict[Host | None, tuple[ContextCheck, ...]] = {
    None: (
        terva.rejected_files,
        broad_keys.inside_words,
        sizes.oversized,
        overlaps.overlaps,
        recursion.recursion,
    ),
    Host.SILLYTAVERN: (sizes.constants_fill_budget, overlaps.groups_of_one),
    Host.TERVA: (),
}


def find_problems(request: CheckRequest, runtime: Runtime | None = None) -> list[Problem]:
    """Checks in this process, where nothing stops a runaway regex. Fronts use the worker."""
    context = CheckContext(request, runtime or Runtime())
    try:
        context.read()
        return _run_checks(context, request.lore.profile.host)
    finally:
        context.release()


def _run_checks(context: CheckContext, host: Host) -> list[Problem]:
    of_any = _OF_ENTRIES[None] + _OF_ENTRIES[host]
    of_keyed = of_any + _OF_KEYED_ENTRIES[None] + _OF_KEYED_ENTRIES[host]
    problems: list[Problem] = []
    for item in context.items():
        for check in of_any if item.is_constant else of_keyed:
            problems += check(item)
    for check_all in _OF_ALL_BOOKS[None] + _OF_ALL_BOOKS[host]:
        problems += check_all(context)
    return problems
