"""The blocking client of the worker process.

A frozen bundle must call `multiprocessing.freeze_support()` before anything else.
"""

import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any, Self, TypeVar, cast

from studio.analysis.budget_search import Probe
from studio.analysis.comparison import EntryDifference, ReplayDiff, TurnDifference, counter_of
from studio.analysis.map.layout import Cell
from studio.analysis.report.report import Report
from studio.checks.problem import Problem
from studio.checks.request import CheckRequest
from studio.common.errors import StudioError
from studio.engine.request import ReplayRequest
from studio.engine.results import Explanation, Overview, TurnDetail
from studio.lore.entry import Entry
from studio.lore.record import Record
from studio.worker.mirror import Outline, outline, without_carried
from studio.worker.process import Cancelled, ProcessLostError, WorkerError, WorkerProcess
from studio.worker.protocol import slices
from studio.workflows.map.answers import KeyAdvice, MapLayout

__all__ = ["Cancelled", "Worker", "WorkerError"]

T = TypeVar("T")

_RECORDS_PER_SLICE = 200
_RECORDS_PER_STEP = 600
_TEXTS_PER_SLICE = 1000
# The worker ends itself with this code when it seems abandoned, as after Ctrl+Z.
_ABANDONED = 1


class Worker:
    """Starts with its first call. Calls come from one thread at a time; `cancel` and `close` from any."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: WorkerProcess | None = None
        self._is_closed = False
        self._is_cancelled = False
        self._set_aside: set[int] = set()
        self._sent: dict[int, Record] = {}  # what the process holds
        self._request: ReplayRequest | None = None  # of the last replay that finished
        self._holds_replay = False
        self._seconds = 0.0
        self._compared: tuple[object, ...] = ()  # a process, and the two requests whose replays it holds
        self._checking: tuple[object, ...] = ()  # a process, and the request that it is checking
        # Before that: a process, the request, its outline, and its records that are still to be sent.
        self._sending: tuple[WorkerProcess, CheckRequest, Outline, Iterator[tuple[int, Record]]] | None = None
        self._needed: dict[str, set[int]] = {}  # the records of the last request, for each purpose
        self._checked: set[int] = set()  # the last check's records, which a replay leaves in the process

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def pid(self) -> int | None:
        process = self._process
        return process.pid if process else None

    def replay(self, request: ReplayRequest) -> Overview:
        """The calls below then speak of it. One that fails or is cancelled leaves the last in place."""
        self._is_cancelled = False
        self._attempt(lambda process: self._replay(process, request, cancellable=True))
        return self.overview()

    def trial(self, request: ReplayRequest) -> Overview:
        """A replay on the side: it can be cancelled, and leaves the last `replay` in place."""
        return cast(Overview, self._on_the_side("trial", request))

    def report(self, request: ReplayRequest) -> Report:
        """On the side, like `trial`; so are the next four."""
        report, *parts = self._on_the_side("report", request)
        return replace(cast(Report, report), entries=tuple(entry for part in parts for entry in part))

    def probe(self, request: ReplayRequest) -> Probe:
        return cast(Probe, self._on_the_side("probe", request))

    def turns_fired(self, request: ReplayRequest) -> list[int]:
        return cast(list[int], self._on_the_side("turns_fired", request))

    def compare(self, before: ReplayRequest, after: ReplayRequest) -> ReplayDiff:
        counts_alike = counter_of(before.profile) == counter_of(after.profile)
        totals, *rows = self._ask_of_sides(before, after, "comparison", counts_alike)
        return replace(
            cast(ReplayDiff, totals),
            turns=tuple(row for row in rows if isinstance(row, TurnDifference)),
            entries=tuple(row for row in rows if isinstance(row, EntryDifference)),
        )

    def reasons(
        self, before: ReplayRequest, after: ReplayRequest, entry_id: str, index: int
    ) -> list[Explanation]:
        """One for each side. It replays nothing if these two were the last to be compared."""
        return cast(list[Explanation], self._ask_of_sides(before, after, "reasons", entry_id, index))

    def forget_comparison(self) -> None:
        """Frees its two replays. Asking for `reasons` makes them again."""
        if self._compared:
            self._compared = ()
            self._attempt(lambda process: process.call("drop_sides"))

    def check(self, request: CheckRequest) -> list[Problem]:
        while (problems := self.check_a_while(request)) is None:
            pass
        return problems

    def check_a_while(self, request: CheckRequest) -> list[Problem] | None:
        """None until it is done. Other calls may come in between; to cancel, stop asking."""

        def advance(process: WorkerProcess) -> list[Problem] | None:
            if list(map(id, self._checking)) != [id(process), id(request)]:
                self._begin_check(process, request)
            elif process.call("continue_check"):
                self._checking = ()
                return [problem for part in process.call("problems") for problem in part]
            return None

        return self._attempt(advance)

    def key_advice(self, request: ReplayRequest, entry_id: str) -> KeyAdvice:
        return cast(KeyAdvice, self._ask_of_links("key_advice", request, entry_id))

    def chart(self, request: ReplayRequest, before: Mapping[str, Cell], *, with_idle: bool) -> MapLayout:
        chart, *parts = self._ask_of_links("chart", request, before, with_idle)
        links = tuple(link for part in parts for link in part)
        return MapLayout(replace(chart.graph, links=links), chart.cells, chart.idle)

    def explain_once(self, request: ReplayRequest, entry_id: str) -> Explanation:
        """On the first turn of a small request, which crosses whole."""
        return cast(
            Explanation, self._attempt(lambda process: process.call("explain_once", request, entry_id))
        )

    def overview(self) -> Overview:
        """Differs from what `replay` returned only if a regex has since been set aside."""
        return cast(Overview, self._ask("overview"))

    def turn(self, index: int) -> TurnDetail:
        return cast(TurnDetail, self._ask("turn", index))

    def explain(self, entry_id: str, index: int) -> Explanation:
        return cast(Explanation, self._ask("explain", entry_id, index))

    def turns_json(self) -> list[dict[str, Any]]:
        return cast(list[dict[str, Any]], self._ask("turns_json"))

    def seconds(self) -> float:
        """For indexing and replay. Earlier work is reused only by a replay that shares entries with it."""
        return self._seconds

    def count_tokens(self, tokenizer_name: str, texts: list[str]) -> list[int]:
        def count(process: WorkerProcess) -> list[int]:
            parts = slices(texts, _TEXTS_PER_SLICE)
            return [number for part in parts for number in process.call("count_tokens", tokenizer_name, part)]

        return self._attempt(count)

    def cancel(self) -> None:
        """Makes a running `replay` raise Cancelled. It has no effect on other calls, or on later ones."""
        with self._lock:
            self._is_cancelled = True
            if self._process:
                self._process.signals.cancelled = True

    def close(self) -> None:
        """Kills the process. A running call, and every later one, raises Cancelled."""
        with self._lock:
            self._is_closed = True
            process, self._process = self._process, None
        if process:
            process.kill()

    def _on_the_side(self, name: str, request: ReplayRequest) -> Any:
        self._is_cancelled = False
        return self._attempt(
            lambda process: process.call(name, self._send(process, request, cancellable=True))
        )

    def _ask_of_links(self, name: str, request: ReplayRequest, *arguments: object) -> Any:
        """It can be cancelled, and leaves the replay's records in the process."""
        self._is_cancelled = False
        return self._attempt(
            lambda process: process.call(name, self._send(process, request, True, "links"), *arguments)
        )

    def _ask_of_sides(
        self, before: ReplayRequest, after: ReplayRequest, name: str, *arguments: object
    ) -> Any:
        def ask(process: WorkerProcess) -> Any:
            wanted = (process, before, after)
            if list(map(id, wanted)) != list(map(id, self._compared)):
                self._compared = ()
                process.call("drop_sides")
                for request in (before, after):
                    process.call("add_side", self._send(process, request, cancellable=True))
                self._compared = wanted
            with self._lock:
                process.signals.cancelled = self._is_cancelled
            return process.call(name, *arguments)

        self._is_cancelled = False
        return self._attempt(ask)

    def _begin_check(self, process: WorkerProcess, request: CheckRequest) -> None:
        """Or, while the process lacks many of its records, sends some of them."""
        if self._sending is None or self._sending[0] is not process or self._sending[1] is not request:
            outlined, records = outline(request.lore)
            self._checked = set(records)
            unsent = (item for item in records.items() if item[0] not in self._sent)
            self._sending = process, request, outlined, unsent
        _, _, outlined, remaining = self._sending
        step = list(islice(remaining, _RECORDS_PER_STEP))
        for part in slices(step, _RECORDS_PER_SLICE):
            self._store(process, part)
        if len(step) < _RECORDS_PER_STEP:
            process.call("begin_check", outlined, request.standings)
            self._checking, self._sending = (process, request), None

    def _store(self, process: WorkerProcess, records: list[tuple[int, Record]]) -> None:
        process.call("store", [(number, without_carried(record)) for number, record in records])
        self._sent.update(records)

    def _ask(self, name: str, *arguments: object) -> object:
        """A question about the last replay, which a new process must first repeat."""
        request = self._request
        if request is None:
            raise StudioError("No chat has been replayed yet.")

        def ask(process: WorkerProcess) -> object:
            if not self._holds_replay:
                self._replay(process, request, cancellable=False)
            return process.call(name, *arguments)

        return self._attempt(ask)

    def _replay(self, process: WorkerProcess, request: ReplayRequest, cancellable: bool) -> None:
        self._holds_replay = False
        self._seconds = process.call("replay", self._send(process, request, cancellable), cancellable)
        self._request, self._holds_replay = request, True

    def _send(
        self, process: WorkerProcess, request: ReplayRequest, cancellable: bool, purpose: str = "replay"
    ) -> Outline:
        outlined, records = outline(request)
        self._needed[purpose] = set(records)
        stale = list(set(self._sent).difference(self._checked, *self._needed.values()))
        is_unrelated = not any(
            isinstance(record, Entry) and number in self._sent for number, record in records.items()
        )
        process.call("drop", stale, is_unrelated)
        for number in stale:
            del self._sent[number]
        for part in slices(
            (item for item in records.items() if item[0] not in self._sent), _RECORDS_PER_SLICE
        ):
            if cancellable and self._is_cancelled:
                raise Cancelled
            self._store(process, part)
        with self._lock:
            process.signals.cancelled = self._is_cancelled
        return outlined

    def _attempt(self, work: Callable[[WorkerProcess], T]) -> T:
        """Starts over in a new process each time that a regex is set aside."""
        has_retried = False
        while True:
            try:
                return work(self._living_process())
            except ProcessLostError as lost:
                if self._is_closed:
                    raise Cancelled from None
                if lost.regex and lost.regex not in self._set_aside:
                    self._set_aside.add(lost.regex)
                elif lost.exit_code == _ABANDONED and not has_retried:
                    has_retried = True
                else:
                    raise WorkerError(
                        f"The simulator’s process stopped unexpectedly (exit code {lost.exit_code})."
                        " Your lore is unchanged; try again."
                    ) from None

    def _living_process(self) -> WorkerProcess:
        with self._lock:
            if self._is_closed:
                raise Cancelled
            if self._process is None or not self._process.is_alive():
                self._sent, self._holds_replay = {}, False
                try:
                    self._process = WorkerProcess(frozenset(self._set_aside))
                except OSError as error:
                    raise WorkerError(f"The simulator’s process could not be started: {error}.") from error
            return self._process
