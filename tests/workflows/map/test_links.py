import random
from dataclasses import replace
from itertools import combinations
from statistics import mean

import pytest

from studio.analysis.map.focus import MOST_PER_SIDE, focus_on
from studio.analysis.map.layout import centre_of, lay_out, shelve
from studio.engine.link_rules import Link
from studio.engine.links import LinkGraph
from studio.lore import fields
from studio.worker.client import Worker
from studio.workflows.map.jobs import AdviseOnKeys, LayOutMap
from studio.workflows.simulate.jobs import ReplayChat
from tests.hosts.building import entry_ids, request_of


def graph_of(pairs, alone=()):
    links = tuple(Link(str(a), str(b), "key") for a, b in dict.fromkeys(pairs) if a != b)
    return LinkGraph((*dict.fromkeys(end for link in links for end in link[:2]), *alone), links)


def suggested(entry, *others, host="sillytavern", **more):
    request = request_of([entry, *others], ["Hello."], **more)
    request = replace(request, profile=replace(request.profile, host=host))
    with Worker() as worker:
        return list(worker.run(AdviseOnKeys(request, entry_ids(request)[0])).suggestions)


def test_names_are_suggested_but_not_everyday_words_keys_or_those_who_chat():
    entry = {
        "comment": "The Verity (ship) - Water",
        "key": ["ship"],
        "content": "Salvage: owned by Ada Quill's heirs, whom Maren, Rowan and {{getvar::Hidden}} met "
        "on Monday near Alder. Nobody trusts the Guild. In Tarn they fear the Guild.",
    }
    assert suggested(entry, {"key": ["alder"]}) == ["Verity", "Guild", "Ada Quill", "Tarn"]
    assert suggested(entry | {"constant": True}) == []
    assert suggested({"comment": "灯台", "key": []}) == ["灯台"]


def test_other_forms_are_suggested_only_where_the_host_would_miss_them():
    entry = {
        "key": ["hive", "ferry", "oda", "Pim's boat"],
        "content": "A hive rides the ferry with Oda's dog.",
    }
    assert suggested(entry) == ["hives", "ferries", "Pim’s boat"]
    assert suggested(entry, settings={"match_whole_words": False}) == ["ferries", "Pim’s boat"]
    assert suggested(entry, host="terva") == ["ferries", "Pim’s boat"]
    assert suggested(entry | {"key": ["hive", "/hives?|oda/i"]}) == []


@pytest.mark.parametrize("size", [2, 40, 600])
def test_each_entry_has_its_own_cell_near_its_neighbours(size):
    rng = random.Random(size)
    graph = graph_of(((node, rng.randrange(node)) for node in range(1, size) if node % 13), alone="abc")
    cells = lay_out(graph, {})
    everything = cells | shelve("abc", cells)
    assert len(set(everything.values())) == len(graph.entry_ids)
    assert cells == lay_out(graph, {})
    at = {each: centre_of(cell) for each, cell in cells.items()}
    linked = mean(abs(at[link.source] - at[link.target]) for link in graph.links)
    assert size == 2 or linked < mean(abs(a - b) for a, b in combinations(at.values(), 2)) / 2


def test_an_edit_moves_no_other_entry():
    pairs = [(node, node // 3) for node in range(60)]
    before = lay_out(graph_of(pairs), {})
    after = lay_out(graph_of([*pairs[:-1], (7, 30), ("new", 58), ("x", "y")]), before)
    assert {each for each in after if after[each] != before.get(each)} == {"new", "x", "y"}
    assert len(set(after.values())) == len(after)


def test_a_focus_has_triggers_on_the_left_and_says_what_it_left_out():
    graph = graph_of(["ab", "bc", "cd", "de", "dc", "xd"])
    points = focus_on(graph, "c", 2).points
    assert sorted(points, key=lambda each: points[each].real)[2:] == ["b", "c", "d", "e"]
    assert set(focus_on(graph, "c", 1).points) == set("bcd")
    assert focus_on(graph_of(("hub", leaf) for leaf in range(MOST_PER_SIDE + 7)), "hub", 3).left_out == 7


def test_asking_about_other_books_does_not_make_a_replay_resend_its_own():
    live = request_of([{"key": ["mill"]}, {"key": ["weir"]}], ["The mill."])
    runaway = {"key": ["/(a+)+$/"]}
    other = request_of(
        [{"key": ["sea"], "content": "a" * 60 + "! ferry"}, {"key": ["ferry"]}, runaway], ["Hi"]
    )
    with Worker() as worker:
        assert [link.key for link in worker.run(LayOutMap(other, {}, with_idle=False)).graph.links] == [
            "ferry"
        ]
        worker.run(ReplayChat(live))
        sent = worker.records_sent
        (bound,) = other.books
        first, *rest = bound.lorebook.entries
        lorebook = replace(bound.lorebook, entries=(first.with_value(fields.CONTENT, "Calm."), *rest))
        edited = replace(other, books=(replace(bound, lorebook=lorebook),))
        assert worker.run(AdviseOnKeys(edited, first.id)).links.outgoing == ()
        worker.run(ReplayChat(live))
        assert worker.records_sent == sent + 1
