import pytest

from studio.checks.run import find_problems
from studio.common.progress import Cancelled
from studio.hosts.registry import host_of
from studio.lore.book import Book
from studio.project.library import Library
from studio.worker.client import Worker
from studio.workflows.problems.checking import check_request
from studio.workflows.problems.jobs import FindProblems
from studio.workflows.simulate.jobs import TryReplay
from studio.workflows.simulate.simulation import request_for, resolve_setup, stored_setup
from tests.support.world import chat_records, entry, mill_records


def requests(*records, chat="the wheel"):
    library = Library([*mill_records(), *chat_records(chat), *records])
    stage = resolve_setup(library, stored_setup(library))
    return check_request(library, stage, "estimate"), request_for(library, stage, "estimate")


def test_replays_come_between_its_steps_and_nothing_is_sent_twice():
    stalls = (entry(f"Stall{n}", n, book="spare", position=None) for n in range(3000))
    check, replay = requests(Book(id="spare", name="Unbound"), *stalls)
    with Worker() as worker:
        handle, steps = worker.submit(FindProblems(check)), 0
        while not handle.step():
            steps += 1
            assert worker.run(TryReplay(replay)).turns[0].fired == 2
        sent = worker.records_sent
        assert steps > 5
        assert (
            handle.result()
            == find_problems(host_of(check.lore.profile), check)
            == worker.run(FindProblems(check))
        )
        assert 3000 < sent == worker.records_sent < 3100

        dropped = worker.submit(FindProblems(check))  # half-way, in favour of another
        assert not dropped.step()
        worker.cancel(dropped.number)
        with pytest.raises(Cancelled):
            dropped.result()
        found = worker.run(FindProblems(requests(entry("Loft", 9, keys=[]))[0]))
        assert [each.rule.name for each in found] == ["no-keys"]


def test_a_provoked_regex_still_matches_in_replays_and_a_hopeless_one_is_stopped():
    hopeless = "/" + "(?:a|a)" * 40 + "b/"
    check, replay = requests(
        entry("Sheep", 9, keys=["/(a+)+$/"]),
        entry("Goat", 10, keys=[hopeless], content="a" * 60 + " ab"),
        chat="baa",
    )
    with Worker() as worker:
        runaways = {
            each.subject.record_id
            for each in worker.run(FindProblems(check))
            if each.rule.name == "runaway-regex"
        }
        assert runaways == {"Sheep", "Goat"}
        assert "Sheep" not in worker.run(TryReplay(replay)).key_problems
