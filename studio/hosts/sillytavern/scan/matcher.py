"""Whether keys match in one pass. The index answers; the joined text is searched only when it cannot."""

from collections.abc import Collection, Iterable

from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.hosts.sillytavern.scan.keys import Key
from studio.hosts.sillytavern.scan.scan_text import oldest_scanned
from studio.hosts.sillytavern.scan.turn import Pass, ScanTexts, Turn
from studio.lore.fields import Logic


class Matcher:
    def __init__(self, turn: Turn, scan_pass: Pass, fed: Collection[Key]) -> None:
        self._turn = turn
        self._pass = scan_pass
        self._fed = fed if scan_pass.feeds else ()
        self._texts = ScanTexts(turn)
        self._last_said = turn.lore.last_said
        self._usual_oldest = self._oldest(scan_pass.depth)

    def first(self, keys: Iterable[Key], item: ScanEntry) -> Key | None:
        oldest = self._usual_oldest if item.scan_depth is None else self._oldest(item.scan_depth)
        for key in keys:
            if key.is_indexed and (
                oldest is None
                or not (
                    key in self._fed
                    or self._last_said.get(key, -1) >= oldest
                    or (item.sources and self._is_in_sources(key, item))
                )
            ):
                continue
            if key.is_settled_by_index or key.find(self._texts.of(item, self._pass)):
                return key
        return None

    def each(self, keys: Iterable[Key | None], item: ScanEntry) -> list[bool]:
        return [key is not None and self.first((key,), item) is not None for key in keys]

    def score(self, item: ScanEntry) -> int:
        if not item.scored_keys:
            return 0
        secondary = self.each(item.scored_secondary, item)
        counts = item.logic == Logic.AND_ANY or all(secondary)
        return sum(self.each(item.scored_keys, item)) + (sum(secondary) if counts else 0)

    def _oldest(self, depth: float) -> int | None:
        """Returns None where the whole scan text is empty."""
        return oldest_scanned(self._turn.messages, depth) if depth > 0 else None

    def _is_in_sources(self, key: Key, item: ScanEntry) -> bool:
        return any(key in self._turn.lore.source_keys[source] for source in item.sources)
