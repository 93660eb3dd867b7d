import random
import struct

import pytest

from studio.continuity.memories.recall import RecallIndex
from studio.continuity.records import Memory


def memory(text, **more):
    return Memory(story_id="s", text=text, **more)


def vector(*numbers):
    return struct.pack(f"<{len(numbers)}f", *numbers)


@pytest.mark.parametrize(
    ("text", "query", "words"),
    [
        ("Zoë promised the keys.", "ZOE's promise of a key", {"ZOE", "promise", "key"}),
        ("艾达把钥匙藏在灯塔里。", "灯塔在哪儿？", {"灯塔"}),
        ("アダは猫が好きです。", "猫を見たのです", {"猫"}),
        ("열쇠는 등대에 있다", "등대로 가자", {"등대"}),
        ("Ключ спрятан.", "Где ключ?", {"ключ"}),
        ("चाबी मंदिर में", "मंदिर", {"मंदिर"}),
    ],
)
def test_keywords_in_any_script(text, query, words):
    (hit,) = RecallIndex(
        [memory(text), memory("It is of the other."), memory(text, archived=True)], {}
    ).recall(query)
    assert (hit.memory.text, set(hit.words), hit.similarity) == (text, words, None)
    assert 0 < hit.keyword_score == hit.score < 1


def test_rare_words_and_topics_count():
    index = RecallIndex([memory("Ada sings"), memory("Bram fishes"), memory("Ada rows", topic="boats")], {})
    assert index.recall("Ada and Bram", most=1)[0].memory.text == "Bram fishes"
    assert [each.memory.text for each in index.recall("a boat")] == ["Ada rows"]


def test_similarity_adds_to_keywords_and_unsound_vectors_are_passed_over():
    memories = [memory(text, id=text) for text in ("near", "far", "bare", "broken", "short")]
    vectors = {"near": vector(3, 4), "far": vector(0, 1), "broken": vector(float("nan"), 1), "short": b"x"}
    hits = RecallIndex(memories, vectors).recall("bare broken short", vector(1, 0))
    assert {each.memory.id: each.similarity for each in hits} == {
        "near": pytest.approx(0.6),
        "bare": None,
        "broken": None,
        "short": None,
    }
    assert RecallIndex(memories, vectors).recall("", vector(1, 0, 0)) == []


def test_memories_that_are_not_allowed_change_nothing():
    chance, words = random.Random(1), [f"word{number}" for number in range(30)]
    memories = [memory(" ".join(chance.sample(words, chance.randint(1, 9)))) for _ in range(60)]
    vectors = {each.id: vector(*(chance.random() for _ in range(9))) for each in memories}
    for _ in range(20):
        known = [each for each in memories if chance.random() < 0.5]
        query = " ".join(chance.sample(words, 5)), vectors[memories[0].id]
        assert RecallIndex(memories, vectors).recall(*query, known.__contains__) == RecallIndex(
            known, vectors
        ).recall(*query)
