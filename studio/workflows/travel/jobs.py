"""The jobs that replay one chat on several hosts, in the worker process."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from studio.analysis.travel.differences import Cause, Difference, Home
from studio.analysis.travel.fixes import fixes_for
from studio.checks.problem import Fix, Problem
from studio.checks.request import EVERYWHERE, BookScope, CheckRequest
from studio.common.english import counted
from studio.engine.request import BoundBook, ReplayRequest
from studio.hosts.registry import host_named
from studio.worker.job import Job, JobContext
from studio.workflows.problems.jobs import problems_in
from studio.workflows.simulate.jobs import replay


@dataclass(frozen=True)
class HostResult:
    host: str
    differences: Sequence[Difference]
    refusals: Sequence[Problem]  # why it would not import a card
    landed_otherwise: Sequence[Difference]
    reached: frozenset[str]  # the ids of the books of which an entry fires, on either host

    @property
    def landed_count(self) -> int:
        return len({each.entry_id for each in self.landed_otherwise})

    @property
    def by_the_book(self) -> list[Difference]:
        return [each for each in self.differences if each.cause is Cause.BOOK]

    def of_book(self, book_id: str) -> "HostResult":
        differences = [each for each in self.differences if each.book_id == book_id]
        refusals = [each for each in self.refusals if each.subject.container_id == book_id]
        landed = [each for each in self.landed_otherwise if each.book_id == book_id]
        return HostResult(self.host, differences, refusals, landed, self.reached & {book_id})

    @property
    def sentence(self) -> str:
        label, count = host_named(self.host).label, len(self.by_the_book)
        if self.refusals:
            return f"{label}: the card is refused"
        if not self.reached:
            return f"{label}: not tried, because this chat fires no entry"
        if count and (landed := self.landed_count):
            firing = counted(count, "entry fires", "entries fire")
            return f"{label}: {firing} differently, and the place or text differs for {landed:,}"
        if landed := self.landed_count:
            return f"{label}: the place or text differs for {counted(landed, 'entry')}"
        if count:
            return f"{label}: {counted(count, 'entry behaves', 'entries behave')} differently"
        if self.differences:
            return f"{label}: only the budget, scan depth or chance makes a difference"
        return f"{label}: the same entries fire"


@dataclass(frozen=True)
class Travel(Job[list[HostResult]]):
    home: ReplayRequest
    others: tuple[ReplayRequest, ...]
    group, is_background = "travel", True

    def run(self, context: JobContext) -> list[HostResult]:
        home, results = Home(self.home, partial(replay, context)), []
        for request in self.others:
            away, checkpoint = replay(context, request), context.runtime_for(request).checkpoint
            differences, landed = home.differences(away, checkpoint), home.landed_otherwise(away, checkpoint)
            in_cards = {card.book_id for card in request.cards}
            problems = _problems(
                context, request, [b for b in request.books if b.lorebook.book.id in in_cards]
            )
            refusals = [each for each in problems if each.rule.is_refusal]
            reached = frozenset(
                each.rows[row].entry.book_id
                for each in (home.replay, away)
                for turn in range(len(each.summaries))
                for row in each.fired(turn)
            )
            results.append(HostResult(request.profile.host, differences, refusals, landed, reached))
        return results


@dataclass(frozen=True)
class FindTravelFixes(Job[list[Fix]]):
    difference: Difference
    home: ReplayRequest
    away: ReplayRequest
    group, is_background = "travel", True

    def run(self, context: JobContext) -> list[Fix]:
        entry_id = self.difference.entry_id
        alone = [
            replace(bound, lorebook=replace(bound.lorebook, entries=own))
            for bound in self.away.books
            if (own := tuple(each for each in bound.lorebook.entries if each.id == entry_id))
        ]
        known = [fix for problem in _problems(context, self.away, alone) for fix in problem.fixes]
        return fixes_for(self.difference, self.home, self.away, known, partial(replay, context))


def _problems(context: JobContext, request: ReplayRequest, books: Sequence[BoundBook]) -> list[Problem]:
    """Checks some of a replay's books."""
    circles = frozenset([EVERYWHERE])
    scopes = {
        each.lorebook.book.id: BookScope(
            circles, circles, (circles,), True, each.card_id or request.cards[0].id
        )
        for each in books
    }
    return problems_in(context, CheckRequest(replace(request, books=tuple(books), messages=()), scopes))
