"""The facts about a SillyTavern turn from which near misses are found."""

from studio.engine.near_misses import NO_KEYS, SWITCHED_OFF, Miss, NearMisses, shut_off
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.hosts.sillytavern.scan.scan_text import DEEPEST, ScanText, oldest_scanned
from studio.hosts.sillytavern.scan.turn import ScanTexts, Turn
from studio.lore import fields


class SillyTavernMisses(NearMisses):
    def __init__(self, turn: Turn, texts: ScanTexts, item: ScanEntry) -> None:
        self._turn = turn
        depth = min(turn.passes[-1].depth if item.scan_depth is None else item.scan_depth, DEEPEST)
        widest = texts.of(item, max(turn.passes, key=lambda each: (each.feeds, each.depth)))
        window = range(oldest_scanned(turn.messages, depth if depth > 0 else 0), turn.messages)
        super().__init__(turn.lore, item, widest, turn.lore.chat.lines, window, depth, turn.fired)

    def all(self) -> list[Miss]:
        if self.item.entry.get(fields.DISABLED):
            return [SWITCHED_OFF]
        if miss := shut_off(self.item) or (None if self.item.keys else NO_KEYS):
            return [miss]
        if not self.depth > 0:
            return [Miss("scan-depth-zero", "Scan depth is 0, so nothing is searched")]
        return super().all()

    def _scan_of_line(self, line: int) -> ScanText:
        return ScanText(self._turn.lore.chat, line + 1, 1, {}, ())

    def _why_scan_ended(self) -> str:
        if self._turn.overflowed_at:
            return "but the full budget ended recursion"
        return f"but the scan ended after pass {len(self._turn.passes)}"
