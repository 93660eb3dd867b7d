import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from studio.common.errors import StudioError
from studio.engine.results import Outcome
from studio.hosts.registry import run_replay
from studio.lore import fields
from studio.lore.profile import Host
from studio.worker.client import Cancelled, Worker, WorkerError
from studio.worker.process import WorkerProcess
from tests.hosts.building import entry_ids, request_of
from tests.support.paths import ROOT

RUNAWAY = "/(a+)+$/"
BAIT = "a" * 60 + "!"
SMALL = request_of([{"key": ["bell"]}, {"key": ["reef"]}], ["bell", "", "reef"])
# Every pass of every turn searches for every key, which would take many minutes.
ENDLESS = request_of(
    [{"key": [rf"/\d{{{count}}}/"]} for count in range(1, 300)], ["no"] * 900, settings={"min_activations": 9}
)


@pytest.fixture
def worker():
    with Worker() as worker:
        yield worker


@pytest.fixture
def calls(monkeypatch):
    """What crosses the pipe, and an event that is set when a replay is asked for."""
    made, replaying = [], threading.Event()
    call = WorkerProcess.call

    def noting(process, name, *arguments):
        made.append((name, arguments))
        if name == "replay":
            replaying.set()
        return call(process, name, *arguments)

    monkeypatch.setattr(WorkerProcess, "call", noting)
    return made, replaying


def with_entries(request, entries):
    bound = request.books[0]
    return replace(request, books=(replace(bound, lorebook=replace(bound.lorebook, entries=entries)),))


def test_answers_as_the_engine_does(worker):
    assert worker.pid is None
    with pytest.raises(StudioError, match="No chat has been replayed"):
        worker.turn(0)
    expected = run_replay(SMALL)
    assert worker.replay(SMALL) == expected.overview()
    assert worker.turn(1) == expected.turn(1)
    assert worker.explain(entry_ids(SMALL)[0], 1).reason == "too-long-ago"
    assert worker.seconds() > 0
    assert worker.turns_json()[0]["verdicts"] == [
        {"entry": "Harbor.0", "title": "bell", "outcome": "fired", "reason": "key", "tokens": 2}
        | {"why": "“bell” in message 1"}
    ]
    assert worker.count_tokens("gpt2", ["", "two words"] * 600) == [0, 2] * 600


def test_sends_only_what_changed_and_nothing_that_is_carried(worker, calls):
    made, _ = calls
    worker.replay(SMALL)
    made.clear()
    bell, reef = SMALL.books[0].lorebook.entries
    edited = replace(reef.with_value(fields.CONTENT, "Sharp."), carried={"world-info": {"big": "x"}})
    worker.replay(with_entries(SMALL, (bell, edited)))
    stored = [record for name, arguments in made if name == "store" for _, record in arguments[0]]
    assert stored == [replace(edited, carried={})]
    assert worker.turn(1).prompt == {"before_char": "Sharp."}
    worker.replay(SMALL)
    assert worker.turn(1).prompt == {"before_char": "Lore."}


def test_an_unrelated_replay_reuses_no_earlier_work(worker, calls):
    made, _ = calls
    for request in (SMALL, SMALL, request_of([{"key": ["bell"]}], ["bell"])):
        worker.replay(request)
    assert [arguments[1] for name, arguments in made if name == "drop"] == [True, False, True]


def test_a_runaway_regex_is_set_aside_once(worker):
    request = request_of(
        [{"key": [RUNAWAY]}, {"key": [RUNAWAY, "bell"]}, {"key": ["/b.ll/"]}], [f"bell {BAIT}"]
    )
    stuck, also_plain, _ = entry_ids(request)
    overview = worker.replay(request)
    assert list(overview.grid) == [Outcome.SILENT, Outcome.FIRED, Outcome.FIRED]
    assert set(overview.key_problems) == {stuck, also_plain}
    assert RUNAWAY in overview.key_problems[stuck][0]
    assert worker.explain(stuck, 0).reason == "regex-set-aside"
    pid = worker.pid
    assert worker.replay(request) == overview
    assert worker.pid == pid


def test_many_runaway_regexes_share_one_limit_which_ends_with_them(worker):
    sound = [{"key": [key]} for key in (r"/\bbells?\b/i", "/b.*l/", "/(be|l)+ /")]
    request = request_of([*sound, *({"key": [f"/(a+)+$|x{n}/"]} for n in range(60))], [f"bell {BAIT}"])
    overview = worker.replay(request)
    assert list(overview.grid) == [Outcome.FIRED] * 3 + [Outcome.SILENT] * 60
    assert set(overview.key_problems) == set(entry_ids(request)[3:])
    assert sum("was not tried" in notes[0] for notes in overview.key_problems.values()) == 58
    assert list(worker.replay(request_of([{"key": [RUNAWAY]}], ["baa"])).grid) == [Outcome.FIRED]


def test_runaways_that_no_short_text_shows_end_at_the_limit_too(worker):
    hopeless = ({"key": ["/" + "(?:a|a)" * 40 + f"[b-{letter}]/"]} for letter in "cdefghijklmnop")
    overview = worker.replay(request_of([{"key": ["/b.*l/"]}, *hopeless], [f"bell {BAIT}"]))
    assert list(overview.grid) == [Outcome.FIRED] + [Outcome.SILENT] * 14
    assert sum("was not tried" in notes[0] for notes in overview.key_problems.values()) == 11


def test_a_regex_that_runs_away_in_an_explanation_is_set_aside_too(worker):
    request = request_of([{"key": [RUNAWAY]}], [BAIT, ""], settings={"depth": 1})
    [entry_id] = entry_ids(request)
    assert not worker.replay(request).key_problems
    assert RUNAWAY in worker.explain(entry_id, 0).notes[0]
    assert set(worker.overview().key_problems) == {entry_id}


def test_cancel_stops_a_replay_and_keeps_the_process_and_the_last_replay(worker, calls):
    _, replaying = calls
    overview = worker.replay(SMALL)
    pid = worker.pid
    replaying.clear()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(worker.replay, ENDLESS)
        assert replaying.wait(30)
        worker.cancel()
        assert isinstance(running.exception(30), Cancelled)
    assert worker.overview() == overview
    assert worker.replay(SMALL) == overview
    assert worker.pid == pid


def test_close_ends_a_running_call(worker, calls):
    with ThreadPoolExecutor() as pool:
        running = pool.submit(worker.replay, ENDLESS)
        assert calls[1].wait(30)
        worker.close()
        assert isinstance(running.exception(30), Cancelled)
    with pytest.raises(Cancelled):
        worker.replay(SMALL)
    assert worker.pid is None


def test_a_crash_is_a_clear_error_and_the_next_call_works(worker, calls):
    _, replaying = calls
    overview = worker.replay(SMALL)
    replaying.clear()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(worker.replay, ENDLESS)
        assert replaying.wait(30)
        os.kill(worker.pid, signal.SIGTERM)
        with pytest.raises(WorkerError, match="stopped unexpectedly"):
            running.result(30)
    assert worker.overview() == overview


def test_terva_needs_no_vocabulary(worker):
    profile = replace(SMALL.profile, host=Host.TERVA, tokenizer="o200k_base")
    assert [turn.fired for turn in worker.trial(replace(SMALL, profile=profile)).turns] == [1, 2]


def test_errors_reach_the_caller_and_the_worker_goes_on(worker):
    with pytest.raises(StudioError, match="o200k_base"):
        worker.replay(replace(SMALL, profile=replace(SMALL.profile, tokenizer="o200k_base")))
    with pytest.raises(WorkerError, match=r"unexpected error \(IndexError"):
        worker.replay(replace(SMALL, cards=()))
    assert len(worker.replay(SMALL).turns) == 2


# It has no main guard, and it stands still once the regex runs, so that its own watchdog cannot step in.
PARENT = f"""
import time
from studio.worker import process
from studio.worker.client import Worker
from tests.activation.building import request_of

def stand_still(self):
    while self.signals.regex_runs < 2:  # compiling is the first
        time.sleep(0.01)
    print(self.pid, flush=True)
    time.sleep(60)

worker = Worker()
request = request_of([{{"key": [{RUNAWAY!r}]}}], [{BAIT!r}])
call = process.WorkerProcess.call
def calling(self, name, *arguments):
    if name == "replay":
        process.WorkerProcess._receive = stand_still
    return call(self, name, *arguments)
process.WorkerProcess.call = calling
worker.replay(request)
"""


def test_dies_with_a_parent_that_is_killed_while_a_regex_runs(tmp_path):
    script = tmp_path / "parent.py"
    script.write_text(PARENT)
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE, env=environment) as parent:
        pid = int(parent.stdout.readline())
        parent.kill()
        try:
            parent.communicate(timeout=30)  # the pipe stays open for as long as the worker lives
        except subprocess.TimeoutExpired:
            os.kill(pid, signal.SIGTERM)
            raise
    assert parent.returncode != 0
