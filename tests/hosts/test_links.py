import random

import pytest

from studio.engine.bundles import bundled_links
from studio.engine.link_rules import LinkRules
from studio.engine.links import strong_components
from studio.engine.runtime import Runtime
from studio.hosts.registry import HOSTS
from tests.hosts.building import REGEXES, WORDS, link_finder, links_of, on_host, request_of


def test_links_name_their_key_and_pass_over_what_needs_no_text():
    entries = [
        {"key": ["mill"], "content": "{{char}} keeps the mill and the ferry. {{// rope}}"},
        {"key": ["keeper", "{{char}}"]},
        {"key": ["ferry"], "selective": True, "keysecondary": ["night"]},
        {"key": ["ferry"], "constant": True},
        {"key": ["rope", " ", "/x*/"]},
        {"key": ["ferry"], "scanDepth": 0},
    ]
    assert links_of(entries) == {(0, 1): ("Maren", False), (0, 2): ("ferry", True)}
    assert links_of(entries, settings={"recursive": False}) == {}
    assert links_of(entries, settings={"max_recursion_steps": 1}) == {}


def test_a_ring_of_thousands_is_one_cycle():
    entries = [{"key": [f"k{n}"], "content": f"k{(n + 1) % 3000}"} for n in range(3001)]
    graph = link_finder(request_of(entries, ["Hello."])).graph
    assert [len(cycle) for cycle in graph.cycles] == [3000]


def test_components_hold_those_that_reach_each_other():
    rng = random.Random(1)
    for _ in range(200):
        targets = {node: rng.sample("abcdefgh", rng.randrange(3)) for node in "abcdefgh"}
        reach = {node: {node} for node in targets}
        for _ in targets:
            reach = {node: reach[node].union(*(reach[each] for each in targets[node])) for node in targets}
        expected = {"".join(b for b in targets if a in reach[b] and b in reach[a]) for a in targets}
        assert sorted("".join(sorted(part)) for part in strong_components(targets)) == sorted(expected)


@pytest.mark.parametrize("host", HOSTS)
def test_mentions_lie_in_the_text_as_written_and_say_what_stops_them(host):
    text = "İ 🌊 {{user}}\r\nsaw 灯台 and the Ferry."
    entries = [
        {"key": ["sea"], "content": text},
        {"key": ["灯台"]},
        {"key": ["ferry"], "excludeRecursion": True},
    ]
    request = on_host(request_of(entries, ["Hello."]), host)
    found = link_finder(request).around(request.books[0].lorebook.entries[0])
    mentions = [(text[each.start : each.end], each.obstacle) for each in found.mentions]
    keys = [link.key for link in found.outgoing]
    if host == "agnai":  # it has no recursion, and matches no Japanese key
        assert (mentions, keys) == ([("Ferry", "Recursion is off, so no entry’s text fires another.")], [])
    else:
        assert mentions == [("灯台", ""), ("Ferry", "That entry is set to fire from the chat only.")]
        assert keys == ["灯台"]


@pytest.mark.parametrize("host", HOSTS)
def test_bundles_and_one_entrys_corner_hold_the_same_links_as_the_whole_graph(host):
    for seed in range(60):
        rng = random.Random(seed)
        entries = [
            {
                "key": rng.sample(WORDS[:4] + REGEXES[:1], rng.randint(1, 2)),
                "keysecondary": rng.sample([*WORDS, *REGEXES, ""], rng.randint(0, 2)),
                "selective": True,
                "selectiveLogic": rng.randrange(4),
                "excludeRecursion": rng.random() < 0.1,
                "content": " ".join(rng.sample(WORDS, 3)),
            }
            for _ in range(25)
        ]
        request = on_host(request_of(entries, ["Hello."]), host)
        finder = link_finder(request)
        links = finder.graph.links
        lore = HOSTS[host].load(request, request.cards[0], Runtime())
        bundled = [
            (source, target, is_sure)
            for source, bundle, is_sure in bundled_links(LinkRules(lore, Runtime()))
            for target in bundle.targets
            if target != source
        ]
        assert {each[:2] for each in bundled} == {link[:2] for link in links}, seed
        assert {each[:2] for each in bundled if each[2]} == {
            link[:2] for link in links if not link.conditional
        }
        entry = request.books[0].lorebook.entries[0]
        around = finder.around(entry)
        assert {*around.incoming, *around.outgoing} == {link for link in links if entry.id in link[:2]}, seed


def test_a_macro_links_by_what_it_may_print_and_never_by_its_name():
    content = "The mill. {{getvar::place}} {{random::ferry::rope}} {{if .tide}}bell{{/if}}"
    targets = [{"key": [key]} for key in ("mill", "place", "random", "ferry", "tide", "bell")]
    links = links_of([{"key": ["x"], "content": content}, *targets])
    assert links == {(0, 1): ("mill", False), (0, 4): ("ferry", True), (0, 6): ("bell", True)}
