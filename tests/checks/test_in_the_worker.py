from studio.checks.run import find_problems
from studio.lore.book import Book
from studio.project.library import Library
from studio.worker import client
from studio.workflows.problems.checking import check_request
from studio.workflows.simulate.simulation import request_for, resolve_setup, stored_setup
from tests.support.world import chat_records, entry, mill_records


def requests(*records, chat="the wheel"):
    library = Library([*mill_records(), *chat_records(chat), *records])
    stage = resolve_setup(library, stored_setup(library))
    return check_request(library, stage, "estimate"), request_for(library, stage, "estimate")


def test_replays_come_between_its_steps_and_nothing_is_sent_twice(monkeypatch):
    sent, strip = [], client.without_carried
    monkeypatch.setattr(client, "without_carried", lambda record: sent.append(record) or strip(record))
    stalls = (entry(f"Stall{n}", n, book="spare", position=None) for n in range(3000))
    check, replay = requests(Book(id="spare", name="Unbound"), *stalls)
    with client.Worker() as worker:
        while (problems := worker.check_a_while(check)) is None:
            assert worker.replay(replay).turns[0].fired == 2
        assert problems == find_problems(check) == worker.check(check)
        assert sum(record.id == "Stall7" for record in sent) == 1

        for _ in range(2):  # dropped half-way, in favour of another
            assert worker.check_a_while(check) is None
        assert [each.rule for each in worker.check(requests(entry("Loft", 9, keys=[]))[0])] == ["no-keys"]


def test_a_provoked_regex_still_matches_in_replays_and_a_hopeless_one_is_stopped():
    hopeless = "/" + "(?:a|a)" * 40 + "b/"
    check, replay = requests(
        entry("Sheep", 9, keys=["/(a+)+$/"]),
        entry("Goat", 10, keys=[hopeless], content="a" * 60 + " ab"),
        chat="baa",
    )
    with client.Worker() as worker:
        runaways = {each.entry_id for each in worker.check(check) if each.rule == "runaway-regex"}
        assert runaways == {"Sheep", "Goat"}
        assert "Sheep" not in worker.replay(replay).key_problems
