"""What the worker can be asked. To add a call, add a method here and its twin to `client.Worker`.

A method that returns an iterator has its items sent one by one, and the client receives a list.
"""

import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from studio.analysis.budget_search import Probe, probe
from studio.analysis.comparison import compare, counter_of, reason_on
from studio.analysis.map.layout import Cell
from studio.analysis.report.report import report_on
from studio.analysis.seeds import turns_fired
from studio.checks.problem import Problem
from studio.checks.request import BookScope, CheckRequest
from studio.common.errors import StudioError
from studio.engine.replay import Replay
from studio.engine.request import ReplayRequest
from studio.engine.results import Explanation, Overview, TurnDetail
from studio.hosts.registry import run_replay
from studio.lore.record import Record
from studio.tokens.catalog import load_tokenizer
from studio.worker.mirror import Mirror, Outline
from studio.worker.protocol import slices
from studio.worker.stepping import Stepper
from studio.worker.supervision import SupervisedRuntime
from studio.workflows.map.answers import KeyAdvice, LinkAnswers

_ROWS_PER_SLICE = 500


class Calls:
    def __init__(self, runtime: SupervisedRuntime) -> None:
        self._runtime = runtime
        self._mirror = Mirror()
        self._links = LinkAnswers(runtime)
        self._replay: Replay | None = None
        self._sides: list[Replay] = []  # of a comparison
        self._check: Stepper[list[Problem]] = Stepper(runtime)

    def drop(self, numbers: list[int], forget: bool) -> None:
        self._mirror.drop(numbers)
        if forget:
            self._runtime.forget()

    def store(self, records: list[tuple[int, Record]]) -> None:
        self._mirror.store(records)

    def replay(self, outlined: Outline, cancellable: bool) -> float:
        """Returns the seconds that indexing and replay took."""
        self._replay = None  # two of a large book at once would be the peak of the memory used
        self._replay, seconds = self._run(outlined, cancellable)
        return seconds

    def trial(self, outlined: Outline) -> Overview:
        return self._run(outlined, cancellable=True)[0].overview()

    def report(self, outlined: Outline) -> Iterator[object]:
        """The report without its entries, then slices of them."""
        replay = self._run(outlined, cancellable=True)[0]
        with self._cancellable():
            report = report_on(replay, self._mirror.request(outlined), self._runtime.checkpoint)
        yield replace(report, entries=())
        yield from slices(report.entries, _ROWS_PER_SLICE)

    def probe(self, outlined: Outline) -> Probe:
        return probe(self._run(outlined, cancellable=True)[0])

    def turns_fired(self, outlined: Outline) -> list[int]:
        return turns_fired(self._run(outlined, cancellable=True)[0])

    def drop_sides(self) -> None:
        self._sides.clear()

    def add_side(self, outlined: Outline) -> None:
        self._sides.append(self._run(outlined, cancellable=True)[0])

    def comparison(self, counts_alike: bool) -> Iterator[object]:
        """The totals, then each turn that differs, then each entry that does."""
        with self._cancellable():
            comparison = compare(
                self._sides[0], self._sides[1], self._runtime.checkpoint, counts_alike=counts_alike
            )
        yield replace(comparison, turns=(), entries=())
        yield from comparison.turns
        yield from comparison.entries

    def reasons(self, entry_id: str, index: int) -> list[Explanation]:
        return [reason_on(side, entry_id, index) for side in self._sides]

    def begin_check(self, outlined: Outline, standings: dict[str, BookScope]) -> None:
        from studio.checks.run import find_problems

        request = CheckRequest(self._mirror.request(outlined), standings)
        limit = self._runtime.begin(request.lore)  # a check provokes each regex by itself
        self._check.begin(lambda runtime: find_problems(request, runtime), limit.is_too_risky)

    def continue_check(self) -> bool:
        return self._check.step()

    def problems(self) -> Iterator[list[Problem]]:
        return slices(self._check.result or (), _ROWS_PER_SLICE)

    def key_advice(self, outlined: Outline, entry_id: str) -> KeyAdvice:
        with self._cancellable():
            return self._links.key_advice(self._begin(outlined), entry_id)

    def chart(self, outlined: Outline, before: dict[str, Cell], with_idle: bool) -> Iterator[object]:
        """The chart without its links, then slices of them."""
        with self._cancellable():
            chart = self._links.chart(self._begin(outlined), before, with_idle)
        yield replace(chart, graph=replace(chart.graph, links=()))
        yield from slices(chart.graph.links, _ROWS_PER_SLICE)

    def explain_once(self, request: ReplayRequest, entry_id: str) -> Explanation:
        self._runtime.begin(request)
        return run_replay(request, self._runtime).explain(entry_id, 0)

    def overview(self) -> Overview:
        return self._kept().overview()

    def turn(self, index: int) -> TurnDetail:
        return self._kept().turn(index)

    def explain(self, entry_id: str, index: int) -> Explanation:
        return self._kept().explain(entry_id, index)

    def turns_json(self) -> Iterator[dict[str, Any]]:
        return self._kept().turns_json()

    def count_tokens(self, tokenizer_name: str, texts: list[str]) -> list[int]:
        return list(map(load_tokenizer(tokenizer_name).count, texts))

    def _begin(self, outlined: Outline) -> ReplayRequest:
        request = self._mirror.request(outlined)
        self._runtime.begin(request)
        return request

    def _run(self, outlined: Outline, cancellable: bool) -> tuple[Replay, float]:
        request = self._begin(outlined)
        load_tokenizer(counter_of(request.profile))
        self._runtime.is_cancellable = cancellable
        gc.disable()  # a replay makes a great many small records and no cycles
        try:
            started = time.perf_counter()
            replay = run_replay(request, self._runtime)
            return replay, time.perf_counter() - started
        finally:
            gc.enable()
            self._runtime.is_cancellable = False

    @contextmanager
    def _cancellable(self) -> Iterator[None]:
        self._runtime.is_cancellable = True
        try:
            yield
        finally:
            self._runtime.is_cancellable = False

    def _kept(self) -> Replay:
        if self._replay is None:
            raise StudioError("No chat has been replayed yet.")
        self._runtime.forgive_slow_runs()
        return self._replay
