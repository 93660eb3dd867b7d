"""Vector matching: entries that are similar enough to the newest messages become candidates."""

import re
from collections.abc import Sequence
from typing import Any

from studio.engine.javascript.values import trim
from studio.formats.sillytavern import generation_settings as declared
from studio.hosts.sillytavern.generation.messages import StoredChat, owner_of, without_files
from studio.hosts.sillytavern.macros.expansion import Macros
from studio.hosts.sillytavern.macros.moment import Moment
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.hosts.sillytavern.scan.scan_text import ChatText
from studio.lore import fields

_LINE_BREAKS = re.compile(r"\n+")


class VectorSearch:
    """Compares one speaker's entries. The texts whose vectors it lacks are added to `missing`."""

    def __init__(self, entries: Sequence[ScanEntry], macros: Macros, missing: dict[str, None]) -> None:
        get, vectors = macros.setup.get, macros.setup.request.vectors
        self._macros, self._missing = macros, missing
        self._by_text = vectors.by_text if vectors else None
        for_all = get(declared.VECTORS_FOR_ALL)
        self._entries = entries if get(declared.VECTORS_ON) else ()
        self.compared = [
            item
            for item in self._entries
            if item.is_on and item.raw_text and (for_all or item.entry.get(fields.VECTORIZED))
        ]
        # SillyTavern keeps one vector for each text of a book.
        self._texts = list(dict.fromkeys((item.entry.book_id, item.raw_text) for item in self.compared))
        self._matrix: Any = None
        self._lengths: Any = None
        self._with_text: dict[str, list[ScanEntry]] = {}
        for item in self._entries if self.compared else ():
            self._with_text.setdefault(item.raw_text, []).append(item)
        self._columns = {text: column for column, (_, text) in enumerate(self._texts)}

    def search(
        self, chat: StoredChat, lines: ChatText, moment: Moment
    ) -> tuple[Sequence[float], set[ScanEntry]]:
        """Returns the scores, to be read with `score`, and the entries that match."""
        if not self.compared or moment.step.kind == "quiet":
            return (), set()
        query = self._query(chat, lines, moment)
        if self._by_text is None or not query:
            return (), set()
        wanted = [query, *(self._columns if self._matrix is None else ())]
        if lacking := [text for text in wanted if text not in self._by_text]:
            self._missing.update(dict.fromkeys(lacking))
            return (), set()
        if self._matrix is None:
            self._matrix, self._lengths = _rows([self._by_text[text] for _, text in self._texts])
        (vector,), (length,) = _rows([self._by_text[query]])
        # Divided last, since the rounding decides a score that is just on the threshold.
        scores, get = self._matrix @ vector / (self._lengths * length), self._macros.setup.get
        best = (-scores).argsort(kind="stable")[: max(int(get(declared.VECTOR_MOST)), 0)]
        texts = [self._texts[row][1] for row in best if scores[row] >= get(declared.VECTOR_THRESHOLD)]
        return scores, {item for text in texts for item in self._with_text[text] if item.is_on}

    def score(self, item: ScanEntry, scores: Sequence[float]) -> float | None:
        return (
            float(scores[self._columns[item.raw_text]])
            if len(scores) and item.raw_text in self._columns
            else None
        )

    def _query(self, chat: StoredChat, lines: ChatText, moment: Moment) -> str:
        """SillyTavern expands every message twice for this, not only those that it compares."""
        count, most = moment.step.message_count, self._macros.setup.get(declared.VECTOR_QUERY)

        def expanded(number: int) -> str:
            return self._macros.expand(
                without_files(chat.visible[number], lines.text(number)), moment, owner_of(number)
            )

        written = {
            at: (expanded(at), expanded(at))[0]
            for at in chat.with_macros
            if at < count and self._macros.writes(lines.text(at))
        }
        texts: list[str] = []
        for number in reversed(range(count)):
            if len(texts) >= most:
                break
            texts += filter(None, [written[number] if number in written else expanded(number)])
        return trim(_LINE_BREAKS.sub("\n", "\n".join(texts)))


def _rows(vectors: Sequence[bytes]) -> tuple[Any, Any]:
    """Returns them as a matrix, and their lengths."""
    import numpy  # slow to import, and most replays never need it

    rows = numpy.stack([numpy.frombuffer(each, "<f4") for each in vectors]).astype(float)
    lengths = numpy.linalg.norm(rows, axis=1)
    return rows, numpy.where(lengths > 0, lengths, 1)
