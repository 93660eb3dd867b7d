"""Each shortcut of the engine, held to a plain reading on generated input."""

import random

import pytest

from studio.analysis.scenarios.reader import scenario_from_json
from studio.engine.runtime import Runtime
from studio.hosts.registry import run_replay
from studio.hosts.sillytavern.scan.index import SillyTavernIndex
from studio.hosts.sillytavern.scan.keys import Haystack, RegexKey
from studio.hosts.sillytavern.scan.token_counts import RecursionCount, TokenCounter
from studio.tokens.catalog import load_tokenizer
from studio.tokens.encodings import ENCODINGS, TiktokenCounter
from studio.tokens.tiktoken_sources import cache_name
from studio.tokens.tokenizer import TervaEstimate
from tests.hosts.building import answer_of
from tests.hosts.generated import Generator, spaced
from tests.hosts.plain_reading import PlainReading, key_matches

pytestmark = pytest.mark.usefixtures("vocabularies")

BATCHES = [range(first, first + 50) for first in range(5000, 5200, 50)]


@pytest.mark.parametrize("seeds", BATCHES, ids=str)
def test_replays_as_the_plain_reading_does(seeds):
    runtime = Runtime()  # shared, so that what one replay remembers is tried on the next
    for seed in seeds:
        request = scenario_from_json(Generator(seed).scenario()).request
        turns = answer_of(run_replay(request, runtime))
        ours = [(turn["messages"], turn["fired"], turn["overflowed"]) for turn in turns]
        assert ours == list(PlainReading(request).turns()), seed


def test_the_index_finds_plain_keys_exactly_and_never_hides_a_regex():
    gated_matches = 0
    for seed in range(60):
        generator = Generator(seed)
        index = SillyTavernIndex(Runtime())
        manners = [(case, whole) for case in (False, True) for whole in (False, True)]
        keys = [
            (key, each) for each in manners for key in index.keys([generator.key() for _ in range(15)], *each)
        ]
        for text in (change(generator.text(8)) for change in (str, str, str, str.upper, str.swapcase)):
            hits = index.hits(text)
            for key, manner in keys:
                matches = key_matches(key.text, text, *manner)
                assert (key.find(Haystack(text)) is not None) == matches, (key.text, text)
                if key.is_settled_by_index:
                    assert (key in hits) == matches, (key.text, text)
                elif key.is_indexed and matches:
                    assert key in hits, (key.text, text)
                    gated_matches += isinstance(key, RegexKey)
    assert gated_matches > 100


PIECES = [
    *spaced("a It 's 'LL 12 345 . ... / // ! é 灯 😀 <|endoftext|> \ud83d \u0301"),
    *" " * 6,
    *"\n\n\r\t\x1c\x85\xa0\ufeff",
]


@pytest.mark.parametrize("name", ["estimate", "gpt2", "cl100k_base", "o200k's pattern", "unknown kind"])
def test_a_tally_is_the_count_of_the_joined_text(name, vocabularies):
    if name == "o200k's pattern":
        vocabulary = (vocabularies / cache_name(ENCODINGS["cl100k_base"].url)).read_bytes()
        tokenizer = TiktokenCounter("o200k_base", ENCODINGS["o200k_base"].pattern, vocabulary)
    else:
        tokenizer = TervaEstimate() if name == "unknown kind" else load_tokenizer(name)
    counter = TokenCounter(tokenizer, Runtime(), is_chat_completion=True)
    rng = random.Random(1)

    def whole(texts):
        return tokenizer.count("".join(text + "\n" for text in texts)) + counter.framing

    for _ in range(1500):
        texts = ["".join(rng.choices(PIECES, k=rng.randint(0, 6))) for _ in range(rng.randint(1, 4))]
        running_count = counter.running_count()
        assert [running_count.add(text) for text in texts] == [
            whole(texts[: n + 1]) for n in range(len(texts))
        ], texts
        assert counter.count_lines(texts) == whole(texts), texts
        assert not running_count.ignores_order or whole(texts[::-1]) == whole(texts), texts
        fed, feeds = RecursionCount(counter), [texts[:1], texts[::-1], texts[1:2] or ["x"], texts]
        for count, feed in enumerate(feeds, 1):
            assert fed.put_in_front(feed) == whole([t for each in feeds[:count][::-1] for t in each]), texts
