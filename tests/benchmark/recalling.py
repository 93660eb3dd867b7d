"""Recall over 10,000 memories."""

import random
from time import perf_counter

import numpy

from studio.continuity.memories.recall import RecallIndex
from studio.continuity.records import Memory
from tests.benchmark.measuring import RUNS, milliseconds, report

MEMORIES, SCENES, VOCABULARY = 10_000, 500, 20_000


def ten_thousand_memories():
    chance, numbers = random.Random(0), numpy.random.default_rng(0)
    words = [f"word{rank}" for rank in range(VOCABULARY)]
    frequencies = list(numpy.cumsum(1 / numpy.arange(1, VOCABULARY + 1)))

    def text(length):
        return " ".join(chance.choices(words, cum_weights=frequencies, k=length))

    def vector():
        return numbers.random(384, dtype="float32").tobytes()

    memories = [Memory(story_id="s", scene_id=str(row % SCENES), text=text(15)) for row in range(MEMORIES)]
    vectors = {each.id: vector() for each in memories}
    past = {str(number) for number in range(SCENES - 1)}
    start = perf_counter()
    index = RecallIndex(memories, vectors)
    report("Indexing 10,000 memories, in the background", f"{(perf_counter() - start) * 1000:,.0f} ms")
    for way, query_vector in (("keywords", None), ("keywords and similarity", vector())):
        samples = []
        for query in [text(1000) for _ in range(RUNS)]:
            start = perf_counter()
            hits = index.recall(query, query_vector, lambda memory: memory.scene_id in past)
            samples.append(perf_counter() - start)
            assert len(hits) == 10
        report(f"Recall among them for a 1,000-word scene, by {way}", milliseconds(samples))
