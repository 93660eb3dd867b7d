"""Finds where something was said, among a story's own messages and scenes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from studio.common.word_frequency import language_of
from studio.continuity.memories.recall import rarity
from studio.continuity.prose.timeline import Passage
from studio.continuity.search_words import each_word, words_of

_SATURATION, _LENGTH_EFFECT = 1.2, 0.3  # BM25's two constants
# An answer often lacks the question's words, so a passage borrows each word's score from those around it.
# These are the shares, by distance.
_BORROWED = (1, 0.58, 0.5, *[0.17] * 6)
_NAMED_SPEAKER = 1.6  # for the passages of the one speaker whom a query names


class Hit(NamedTuple):
    passage: Passage
    score: float  # from 0 to 1
    words: tuple[str, ...]  # its own that match, as it spells them; none if it only lies beside a match


class PassageIndex:
    """Never changes once made, so it can be made in one thread and asked in another."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self._passages = passages
        self._language = language = language_of(each.text for each in passages)
        counts = [_counted(each.text, language) for each in passages]
        usual = max(sum(each.total() for each in counts) / max(len(counts), 1), 1)
        self._norms = [1 - _LENGTH_EFFECT + _LENGTH_EFFECT * each.total() / usual for each in counts]
        self._rows: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        for row, words in enumerate(counts):
            for word, count in words.items():
                self._rows[word].append((row, count))
        self._speakers = {name: set(words_of(name, language)) for name in {each.speaker for each in passages}}
        # Nothing is borrowed across the end of a chat.
        runs = enumerate(groupby(passages, lambda each: each.chat_id or each.id))
        self._runs = [number for number, (_, run) in runs for _ in run]

    def search(self, query: str, most: int = 10) -> list[Hit]:
        """Ranks the best first, and the earlier of two equals."""
        asked = set(words_of(query, self._language))
        named = {name for name, words in self._speakers.items() if words & asked}
        # A speaker's name is mostly said by the others, so it tells who spoke and not what was said.
        wanted = asked.difference(*map(self._speakers.__getitem__, named))
        wanted = wanted if any(word in self._rows for word in wanted) else asked
        scores: defaultdict[int, float] = defaultdict(float)
        for word in sorted(wanted):
            for row, score in self._scores_of(word).items():
                scores[row] += score
        for row in scores if len(named) == 1 and wanted != asked else ():
            scores[row] *= _NAMED_SPEAKER if self._passages[row].speaker in named else 1
        said = (row for row in scores if self._passages[row].text.strip())
        best = sorted(said, key=lambda row: (-scores[row], row))[:most]
        return [self._hit(row, scores[row], wanted) for row in best]

    def _scores_of(self, word: str) -> dict[int, float]:
        holders, total, scores = self._rows.get(word, []), len(self._passages), dict[int, float]()
        weight = rarity(len(holders), total) / rarity(1, max(total, 1))
        for row, count in holders:
            own = weight * count * (_SATURATION + 1) / (count + _SATURATION * self._norms[row])
            for near in range(max(row - len(_BORROWED) + 1, 0), min(row + len(_BORROWED), total)):
                if self._runs[near] == self._runs[row]:
                    # A long passage has more room for an answer.
                    share = _BORROWED[abs(near - row)] * (min(self._norms[near], 1.3) if near != row else 1)
                    scores[near] = max(scores.get(near, 0), own * share)
        return scores

    def _hit(self, row: int, score: float, wanted: set[str]) -> Hit:
        passage = self._passages[row]
        own = (spelled for plain, spelled in each_word(passage.text, self._language) if plain in wanted)
        return Hit(passage, score / (score + 1), tuple(dict.fromkeys(own)))


@lru_cache(maxsize=32_768)
def _counted(text: str, language: str) -> Counter[str]:
    return Counter(plain for plain, _ in each_word(text, language))
