"""Counts that are built from remembered parts must equal the count of the whole text."""

import random

import pytest

from studio.engine.runtime import Runtime
from studio.hosts.sillytavern.scan.token_counts import RecursionCount, TokenCounter
from studio.tokens.catalog import load_tokenizer
from studio.tokens.install import set_install_folder
from tests.support.tokenizer_files import write_install

PIECES = [
    *(
        "The",
        "the",
        " the",
        "wheel",
        "a",
        "'s",
        "'",
        "1",
        "204",
        ".",
        "!",
        "/",
        "_",
        "é",
        "Маяк",
        "灯塔",
        "。",
    ),
    *(" ", " ", "   ", "\n", "\n\n", "\r\n", "\t", "\xa0", "\u3000", "\x1c", "\x85", "▁", "\u0301", "¨", "ﬁ"),
    *("🔔", "\ud83d", "\udc00", "<EOT>", "<|eot_id|>", "<start_of_turn>", "<s>", ">", "</", "["),
]


def check_joins(tokenizer, rounds):
    rng, counter = random.Random(7), TokenCounter(tokenizer, Runtime(), is_chat_completion=True)

    def whole(texts):
        return tokenizer.count("".join(text + "\n" for text in texts))

    for _ in range(rounds):
        texts = ["".join(rng.choices(PIECES, k=rng.randint(0, 6))) for _ in range(rng.randint(1, 4))]
        running_count = counter.running_count()
        for length, text in enumerate(texts, 1):
            assert running_count.add(text) == whole(texts[:length]), texts
        assert counter.count_lines(texts) == whole(texts), texts
        fed, lines = RecursionCount(counter), []
        for feed in (texts[:1], texts[::-1], texts[1:2] or ["x"], texts):
            lines = feed + lines
            assert fed.put_in_front(feed) == whole(lines), texts


@pytest.mark.parametrize("name", ["claude", "llama3", "gemma", "llama"])
def test_joined_counts_equal_the_whole_count(name, tmp_path):
    set_install_folder(write_install(tmp_path))
    check_joins(load_tokenizer(name), 1000)
