import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from studio.analysis.seeds import Rates, turns_fired
from studio.common.errors import StudioError
from studio.common.progress import Cancelled
from studio.engine.results import Outcome
from studio.hosts.registry import run_replay
from studio.lore import fields
from studio.worker.client import Worker, WorkerError
from studio.workflows.simulate.jobs import (
    CountTokens,
    DescribeTurn,
    ExplainEntry,
    ReplayChat,
    TrySeeds,
    TurnsAsJson,
)
from tests.hosts.building import entry_ids, request_of
from tests.support.jobs import Announced, CountVisits, Echo, IdleInRegex, WaitForFile, wait_for
from tests.support.paths import ROOT

pytestmark = pytest.mark.usefixtures("vocabularies")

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
def endless(worker, tmp_path):
    """The handle and the future of a replay that is under way, after SMALL has been replayed."""
    replayed(worker, SMALL)
    handle = worker.submit(Announced(tmp_path / "begun", ReplayChat(ENDLESS)))
    with ThreadPoolExecutor() as pool:
        running = pool.submit(handle.result)
        wait_for(tmp_path / "begun")
        yield handle, running
        worker.close()


def replayed(worker, request):
    return worker.run(ReplayChat(request))[0]


def with_entries(request, entries):
    bound = request.books[0]
    return replace(request, books=(replace(bound, lorebook=replace(bound.lorebook, entries=entries)),))


def test_answers_as_the_engine_does(worker):
    assert worker.pid is None
    expected = run_replay(SMALL)
    assert replayed(worker, SMALL) == expected.overview()
    assert worker.run(DescribeTurn(SMALL, 1)) == expected.turn(1)
    assert worker.run(ExplainEntry(SMALL, entry_ids(SMALL)[0], 1)).reason == "too-long-ago"
    assert worker.run(ReplayChat(SMALL))[1] > 0
    assert worker.run(TurnsAsJson(SMALL))[0]["verdicts"] == [
        {"entry": "Harbor.0", "title": "bell", "outcome": "fired", "reason": "key", "tokens": 2}
        | {"why": "“bell” in message 1"}
    ]
    assert worker.run(CountTokens("gpt2", ["", "two words"] * 600)) == [0, 2] * 600


def test_sends_only_what_changed(worker):
    replayed(worker, SMALL)
    sent = worker.records_sent
    bell, reef = SMALL.books[0].lorebook.entries
    edited = with_entries(SMALL, (bell, reef.with_value(fields.CONTENT, "Sharp.")))
    replayed(worker, edited)
    assert worker.run(DescribeTurn(edited, 1)).prompt == {"before_char": "Sharp."}
    assert worker.records_sent == sent + 1
    assert worker.run(DescribeTurn(SMALL, 1)).prompt == {"before_char": "Lore."}
    assert worker.records_sent == sent + 2  # the worker keeps no record that has been replaced


def test_a_job_of_any_shape_crosses_whole_and_so_does_a_large_result(worker):
    bell, reef = SMALL.books[0].lorebook.entries
    value = {"one": bell, "both": (bell, reef), "mixed": (reef, [1]), "large": list(map(str, range(100_000)))}
    assert worker.run(Echo(value)) == value
    assert worker.records_sent == 2


def test_an_unrelated_request_reuses_no_earlier_work(worker):
    requests = (SMALL, SMALL, request_of([{"key": ["bell"]}], ["bell"]))
    assert [worker.run(CountVisits(request)) for request in requests] == [1, 2, 1]


def test_a_sound_regex_is_not_set_aside_for_waiting_on_a_busy_computer(worker):
    assert worker.run(IdleInRegex(SMALL)) is False


def test_a_runaway_regex_is_set_aside_once(worker):
    request = request_of(
        [{"key": [RUNAWAY]}, {"key": [RUNAWAY, "bell"]}, {"key": ["/b.ll/"]}], [f"bell {BAIT}"]
    )
    stuck, also_plain, _ = entry_ids(request)
    overview = replayed(worker, request)
    assert list(overview.grid) == [Outcome.SILENT, Outcome.FIRED, Outcome.FIRED]
    assert set(overview.key_problems) == {stuck, also_plain}
    assert RUNAWAY in overview.key_problems[stuck][0]
    assert worker.run(ExplainEntry(request, stuck, 0)).reason == "regex-set-aside"
    pid = worker.pid
    assert replayed(worker, request) == overview
    assert worker.pid == pid


def test_many_runaway_regexes_share_one_limit_which_ends_with_them(worker):
    sound = [{"key": [key]} for key in (r"/\bbells?\b/i", "/b.*l/", "/(be|l)+ /")]
    request = request_of([*sound, *({"key": [f"/(a+)+$|x{n}/"]} for n in range(60))], [f"bell {BAIT}"])
    overview = replayed(worker, request)
    assert list(overview.grid) == [Outcome.FIRED] * 3 + [Outcome.SILENT] * 60
    assert set(overview.key_problems) == set(entry_ids(request)[3:])
    assert sum("was not tried" in notes[0] for notes in overview.key_problems.values()) == 58
    assert list(replayed(worker, request_of([{"key": [RUNAWAY]}], ["baa"])).grid) == [Outcome.FIRED]


def test_runaways_that_no_short_text_shows_end_at_the_limit_too(worker):
    hopeless = ({"key": ["/" + "(?:a|a)" * 40 + f"[b-{letter}]/"]} for letter in "cdefghijklmnop")
    overview = replayed(worker, request_of([{"key": ["/b.*l/"]}, *hopeless], [f"bell {BAIT}"]))
    assert list(overview.grid) == [Outcome.FIRED] + [Outcome.SILENT] * 14
    assert sum("was not tried" in notes[0] for notes in overview.key_problems.values()) == 11


def test_a_regex_that_runs_away_in_an_explanation_is_set_aside_too(worker):
    request = request_of([{"key": [RUNAWAY]}], [BAIT, ""], settings={"depth": 1})
    [entry_id] = entry_ids(request)
    assert not replayed(worker, request).key_problems
    assert RUNAWAY in worker.run(ExplainEntry(request, entry_id, 0)).notes[0]
    assert set(replayed(worker, request).key_problems) == {entry_id}


def test_cancel_stops_a_running_job_and_keeps_the_process(worker, endless):
    (handle, running), pid = endless, worker.pid
    worker.cancel(handle.number)
    assert isinstance(running.exception(30), Cancelled)
    assert worker.run(DescribeTurn(SMALL, 1)) == run_replay(SMALL).turn(1)
    assert worker.pid == pid


def test_jobs_take_turns_report_partial_results_and_are_cancelled_one_by_one(worker):
    kept, dropped, unstarted = (worker.submit(TrySeeds(SMALL, Rates(2), 3)) for _ in range(3))
    for seeds in (1, 2):
        assert not (kept.step() or dropped.step())
        assert kept.partial.seeds == dropped.partial.seeds == seeds
        assert len(replayed(worker, SMALL).turns) == 2
    for handle in (dropped, unstarted):
        worker.cancel(handle.number)
        with pytest.raises(Cancelled):
            handle.result()
    assert kept.result().total == [3 * fired for fired in turns_fired(run_replay(SMALL))]


def test_a_paused_job_starts_again_when_another_costs_the_process(worker):
    paused = worker.submit(TrySeeds(SMALL, Rates(2), 3))
    assert not paused.step()
    assert replayed(worker, request_of([{"key": [RUNAWAY]}], [BAIT])).key_problems
    assert paused.result().seeds == 3


def test_close_ends_a_running_job(worker, endless):
    worker.close()
    assert isinstance(endless[1].exception(30), Cancelled)
    with pytest.raises(Cancelled):
        replayed(worker, SMALL)
    assert worker.pid is None


def test_a_crash_is_a_clear_error_and_the_next_job_works(worker, tmp_path):
    with ThreadPoolExecutor() as pool:
        running = pool.submit(worker.run, Announced(tmp_path / "begun", WaitForFile(tmp_path / "never")))
        wait_for(tmp_path / "begun")
        os.kill(worker.pid, signal.SIGTERM)
        with pytest.raises(WorkerError, match="stopped unexpectedly"):
            running.result(30)
    assert worker.run(DescribeTurn(SMALL, 1)) == run_replay(SMALL).turn(1)


def test_terva_needs_no_vocabulary(worker):
    profile = replace(SMALL.profile, host="terva", tokenizer="o200k_base")
    assert [turn.fired for turn in replayed(worker, replace(SMALL, profile=profile)).turns] == [1, 2]


def test_errors_reach_the_caller_and_the_worker_goes_on(worker):
    with pytest.raises(StudioError, match="o200k_base"):
        replayed(worker, replace(SMALL, profile=replace(SMALL.profile, tokenizer="o200k_base")))
    with pytest.raises(WorkerError, match=r"unexpected error \(IndexError"):
        replayed(worker, replace(SMALL, cards=()))
    assert len(replayed(worker, SMALL).turns) == 2


# It has no main guard. Its job holds the GIL in a regex, and it is killed before its watchdog can step in.
PARENT = f"""
import sys, threading, time
from pathlib import Path
from studio.worker.client import Worker
from studio.workflows.simulate.jobs import ReplayChat
from tests.hosts.building import request_of
from tests.support.jobs import Announced, wait_for

worker, begun = Worker(), Path(sys.argv[0]).with_name("begun")
worker.run(ReplayChat(request_of([{{"key": ["/b.ll/"]}}], ["bell"])))
job = Announced(begun, ReplayChat(request_of([{{"key": [{RUNAWAY!r}]}}], [{BAIT!r}])))
threading.Thread(target=worker.run, args=(job,)).start()
wait_for(begun)
time.sleep(0.15)
print(worker.pid, flush=True)
time.sleep(60)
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
