"""Finds the memories that bear on a text: by the words they share, and by meaning where there are vectors."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from studio.common.word_frequency import language_of
from studio.continuity.records import Memory
from studio.continuity.search_words import words_of

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

    Numbers = NDArray[numpy.floating]

LEAST_SIMILARITY = 0.25  # below it, meaning alone recalls nothing
_LENGTH_EFFECT = 0.35  # how much a long memory's matches are discounted


@dataclass(frozen=True, slots=True)
class Recalled:
    memory: Memory
    score: float  # from 0 to 1: the keyword score, plus the similarity's share of what that leaves
    keyword_score: float  # from 0 to 1; one word that no other memory has gives about 0.5
    similarity: float | None  # the cosine; None unless both the query and the memory have a vector
    words: tuple[str, ...]  # those that matched, rarest first, as the query spells them


class RecallIndex:
    """Never changes once made, so it can be made in one thread and asked in another."""

    def __init__(self, memories: Iterable[Memory], vectors: Mapping[str, bytes]) -> None:
        import numpy

        self.memories = [each for each in memories if not each.archived]
        self._language = language_of(each.text for each in self.memories)
        self._words = [_memory_words(each.topic, each.text, self._language) for each in self.memories]
        rows: dict[str, list[int]] = defaultdict(list)
        for row, words in enumerate(self._words):
            for word in words:
                rows[word].append(row)
        self._rows = {word: numpy.array(found) for word, found in rows.items()}
        self._lengths = numpy.array([len(words) for words in self._words], dtype=float)
        self._matrix, self._has_vector = _unit_rows([vectors.get(each.id, b"") for each in self.memories])

    def recall(
        self,
        query: str,
        query_vector: bytes | None = None,
        allowed: Callable[[Memory], bool] | None = None,
        most: int = 10,
    ) -> list[Recalled]:
        """Ranks the best first, and the later of two equals.

        Memories that are not allowed affect no score.
        """
        import numpy

        known = numpy.array([allowed is None or allowed(each) for each in self.memories], dtype=bool)
        if not known.any():
            return []
        spellings = words_of(query, self._language)
        keywords, weights = self._keyword_scores(spellings, known)
        cosines = self._cosines(query_vector)
        nearness = numpy.zeros(len(known)) if cosines is None else cosines.clip(0, 1)
        scores = keywords + (1 - keywords) * nearness
        hits = numpy.flatnonzero(known & ((keywords > 0) | (nearness >= LEAST_SIMILARITY)))[::-1]

        def recalled(row: int) -> Recalled:
            shared = sorted(self._words[row].intersection(weights), key=lambda word: (-weights[word], word))
            whole = [each for each in shared if not _is_part_of_a_pair(each, shared)]
            similarity = float(cosines[row]) if cosines is not None and self._has_vector[row] else None
            words = tuple(spellings[each] for each in whole)
            return Recalled(self.memories[row], float(scores[row]), float(keywords[row]), similarity, words)

        return [recalled(row) for row in hits[numpy.argsort(-scores[hits], kind="stable")[: max(most, 0)]]]

    def _keyword_scores(
        self, words: Iterable[str], known: "NDArray[numpy.bool_]"
    ) -> tuple["Numbers", dict[str, float]]:
        """Returns BM25 scores under 1, with each word counted once, and each word's weight."""
        import numpy

        total = int(known.sum())
        sums, weights = numpy.zeros(len(known)), {}
        for word in words:
            rows = self._rows.get(word)
            if rows is not None and (holders := int(numpy.count_nonzero(known[rows]))):
                weights[word] = rarity(holders, total) / rarity(1, total)
                sums[rows] += weights[word]
        usual_length = max(float(self._lengths[known].mean()), 1)
        sums /= 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * self._lengths / usual_length
        return sums / (sums + 1), weights

    def _cosines(self, query_vector: bytes | None) -> "Numbers | None":
        import numpy

        query, is_sound = _unit_rows([query_vector or b""])
        if not is_sound[0] or query.shape[1] != self._matrix.shape[1]:
            return None
        # Not `@`, whose rounding depends on where in the matrix a row lies.
        cosines: Numbers = numpy.einsum("ij,j->i", self._matrix, query[0])
        return cosines


@lru_cache(maxsize=32_768)
def _memory_words(topic: str, text: str, language: str) -> frozenset[str]:
    return frozenset(words_of(text if topic == "general" else f"{topic} {text}", language))


def rarity(holders: int, total: int) -> float:
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


def _is_part_of_a_pair(word: str, words: list[str]) -> bool:
    return len(word) == 1 and not word.isascii() and any(len(each) == 2 and word in each for each in words)


def _unit_rows(vectors: list[bytes]) -> tuple["Numbers", "NDArray[numpy.bool_]"]:
    """A vector that is missing, damaged or of an odd size becomes zeros, and is marked false."""
    import numpy

    sizes = Counter(len(each) for each in vectors if each and len(each) % 4 == 0)
    size = sizes.most_common(1)[0][0] if sizes else 0
    blank = bytes(size)
    data = b"".join(each if len(each) == size else blank for each in vectors)
    matrix = numpy.frombuffer(data, "<f4").reshape(len(vectors), size // 4).copy()
    lengths = numpy.sqrt(numpy.einsum("ij,ij->i", matrix, matrix))
    is_sound = numpy.isfinite(lengths) & (lengths > 0)
    matrix[~is_sound], lengths[~is_sound] = 0, 1
    matrix /= lengths[:, None]
    return matrix, is_sound
