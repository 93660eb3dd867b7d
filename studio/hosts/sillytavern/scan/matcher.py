"""Whether keys match in one pass. The index answers; the joined text is searched only when it cannot."""

from collections.abc import Collection, Iterable

from studio.hosts.sillytavern.scan.entries import LoadedEntry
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

    def first(self, keys: Iterable[Key], rule: LoadedEntry) -> Key | None:
        oldest = self._usual_oldest if rule.scan_depth is None else self._oldest(rule.scan_depth)
        for key in keys:
            if key.is_indexed and (
                oldest is None
                or not (
                    key in self._fed
                    or self._last_said.get(key, -1) >= oldest
                    or (rule.sources and self._is_in_sources(key, rule))
                )
            ):
                continue
            if key.is_settled_by_index or key.find(self._texts.of(rule, self._pass)):
                return key
        return None

    def each(self, keys: Iterable[Key | None], rule: LoadedEntry) -> list[bool]:
        return [key is not None and self.first((key,), rule) is not None for key in keys]

    def score(self, rule: LoadedEntry) -> int:
        if not rule.scored_keys:
            return 0
        secondary = self.each(rule.scored_secondary, rule)
        counts = rule.logic == Logic.AND_ANY or all(secondary)
        return sum(self.each(rule.scored_keys, rule)) + (sum(secondary) if counts else 0)

    def _oldest(self, depth: float) -> int | None:
        """None where the whole scan text is empty."""
        return oldest_scanned(self._turn.messages, depth) if depth > 0 else None

    def _is_in_sources(self, key: Key, rule: LoadedEntry) -> bool:
        return any(key in self._turn.lore.source_keys[source] for source in rule.sources)


def logic_holds(logic: int | None, matches: list[bool]) -> bool:
    match logic:
        case Logic.AND_ANY:
            return any(matches)
        case Logic.NOT_ALL:
            return not all(matches)
        case Logic.NOT_ANY:
            return not any(matches)
        case Logic.AND_ALL:
            return all(matches)
    return False
