"""The fixes that make an entry fire on another host as it does at home."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import TypeVar

from studio.analysis.travel.differences import CONTRASTS, Difference
from studio.analysis.travel.landings import arrivals
from studio.analysis.turns import same_turns
from studio.checks.problem import Fix, Revision
from studio.common.english import quoted
from studio.engine.landing import Landing
from studio.engine.replay import Replay
from studio.engine.request import BoundBook, ReplayRequest
from studio.hosts.registry import host_of
from studio.lore import fields
from studio.lore.book import Book
from studio.lore.entry import Entry
from studio.lore.field import Kind

R = TypeVar("R", Book, Entry)

_MOST_FIXES = 2


def fixes_for(
    difference: Difference,
    home: ReplayRequest,
    away: ReplayRequest,
    known: Iterable[Fix],
    replayer: Callable[[ReplayRequest], Replay],
) -> list[Fix]:
    """Tries the `known` fixes and the host's switches. Each must leave the chat at home just as it is."""
    entry_id, candidates = difference.entry_id, [*filter(_keeps_purpose, known), *_switches(away, difference)]
    if not candidates:
        return []
    here = replayer(home)
    at_home = _landed(here)

    def helps(fix: Fix) -> bool:
        there = replayer(_fixed(away, fix))
        turn = same_turns(there.summaries, here.summaries)[difference.turn]
        theirs = arrivals(there, turn).get(entry_id)
        if contrast := CONTRASTS.get(difference.cause):
            is_alike = bool(theirs and not contrast(arrivals(here, difference.turn)[entry_id], theirs))
        else:
            is_alike = bool(theirs) == difference.is_missing
        return is_alike and _landed(replayer(_fixed(home, fix))) == at_home

    return list(islice(filter(helps, {each.label: each for each in candidates}.values()), _MOST_FIXES))


def _landed(replay: Replay) -> list[dict[str, Landing]]:
    turns = range(len(replay.summaries))
    return [{entry_id: each.landing for entry_id, each in arrivals(replay, turn).items()} for turn in turns]


def _keeps_purpose(fix: Fix) -> bool:
    """To switch an entry off, or to make it constant, passes in a short chat and is wrong in the next."""
    return all(
        bool(each.values[name]) == bool(each.was[name])
        for each in fix.revisions
        for name in each.values.keys() & {fields.DISABLED.name, fields.CONSTANT.name}
    )


def _switches(request: ReplayRequest, difference: Difference) -> Iterator[Fix]:
    """Yields those that the host takes from a file beside a book."""
    if file := host_of(request.profile).settings_file:
        books = [each.lorebook for each in request.books]
        own = (each for each in books if any(entry.id == difference.entry_id for entry in each.entries))
        governing = (each.lorebook for each in file.governing(request))
        book = next(chain(governing, own, books)).book
        for switch in (each for each in file.fields if each.kind is Kind.SWITCH):
            if not (was := book.values.get(switch.name)):
                revision = Revision(book.id, {switch.name: True}, {switch.name: was})
                yield Fix(f"Switch {quoted(switch.label)} on for {quoted(book.name)}", (revision,))


def _fixed(request: ReplayRequest, fix: Fix) -> ReplayRequest:
    new = {each.record_id: each.values for each in fix.revisions if each.part}

    def revised(record: R) -> R:
        return replace(record, values={**record.values, **new[record.id]}) if record.id in new else record

    def changed(bound: BoundBook) -> BoundBook:
        old = bound.lorebook
        lorebook = replace(old, book=revised(old.book), entries=tuple(map(revised, old.entries)))
        return replace(bound, lorebook=lorebook)

    return replace(request, books=tuple(map(changed, request.books)))
