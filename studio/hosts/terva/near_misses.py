"""Why terva did not load an entry, and the facts about a turn from which near misses are found."""

from collections.abc import Iterator, Sequence

from studio.common.english import quoted
from studio.engine.keys import LoadedKey
from studio.engine.loaded_lore import LoadedEntry
from studio.engine.near_misses import NO_KEYS, SWITCHED_OFF, Miss, NearMisses, shut_off
from studio.formats.terva.entry import ENCODING_ERROR, FILE_ERROR
from studio.hosts.terva.loaded_lore import ScanEntry, TervaLore
from studio.hosts.terva.scan import MOST_PASSES, ChatText, Scanned, Turn


def why_not_loaded(item: ScanEntry, lore: TervaLore) -> Miss:
    entry = item.entry
    if lore.discovery.is_untrusted(item.bound):
        return Miss("untrusted", "Not loaded: its book belongs to the workspace, which is not trusted")
    if item.is_in_card and lore.card_fault:
        culprit, field = lore.card_fault
        sentence = f"terva refuses the whole card: “{field}” of {quoted(culprit.label)} has the wrong type"
        return Miss("card-rejected", sentence, related=(culprit.id,))
    if not item.parsed.enabled:
        if error := entry.values.get(FILE_ERROR):
            return Miss("file-rejected", f"Switched off, because terva rejected its file: {error}")
        return SWITCHED_OFF
    if miss := shut_off(item):
        return miss
    if not item.is_in_card and (error := entry.values.get(ENCODING_ERROR)):
        return Miss("file-rejected", f"terva skips its file: {error}")
    return NO_KEYS if item.text else Miss("no-text", "Has no text, so terva does not load it")


class TervaMisses(NearMisses):
    def __init__(self, turn: Turn, chat: ChatText, item: ScanEntry) -> None:
        self._chat, newest_first = chat, turn.window(item)
        scanned = Scanned(chat, newest_first, turn.feeders(MOST_PASSES - 1))
        fired = (*turn.active, *turn.lore.constants)
        super().__init__(turn.lore, item, scanned, chat.lines, newest_first[::-1], item.depth, fired)

    def of_keys(self, keys: Sequence[LoadedKey]) -> Iterator[Miss]:
        yield from super().of_keys(keys)
        speakers = [self._chat.messages[self._chat.numbers[line]].name for line in self.window]
        for key in dict.fromkeys(keys):
            if any(map(key.is_in, speakers)):
                yield Miss(
                    "speaker-name", f"{quoted(key.text)} is a speaker’s name, and terva scans no names"
                )

    def _scan_of_line(self, line: int) -> Scanned:
        return Scanned(self._chat, [line], ())

    def _why_unread(self, source: LoadedEntry) -> str:
        if source.is_constant:
            return "but terva never scans an entry that is always on"
        return super()._why_unread(source)

    def _why_scan_ended(self) -> str:
        if self.item.excludes_recursion:
            return "but only the chat can fire this entry"
        return f"but the scan ends after pass {MOST_PASSES}"
