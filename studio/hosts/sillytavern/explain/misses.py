"""What nearly fired an entry that stayed silent."""

from collections.abc import Iterator, Sequence

from studio.common.english import quoted
from studio.engine.keys import LoadedKey
from studio.engine.near_misses import NO_KEYS, SWITCHED_OFF, Miss, NearMisses, shut_off
from studio.formats.io.json_text import text_at
from studio.formats.sillytavern import generation_settings as declared
from studio.formats.sillytavern.chat_file import message_extras
from studio.hosts.sillytavern.generation.injections import NOTE, note_text
from studio.hosts.sillytavern.generation.record import Generated
from studio.hosts.sillytavern.generation.scripts import culprit
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.hosts.sillytavern.scan.scan_text import DEEPEST, ChatText, ScanText, oldest_scanned
from studio.hosts.sillytavern.scan.turn import ScanTexts
from studio.lore import fields


class SillyTavernMisses(NearMisses):
    def __init__(self, generated: Generated, texts: ScanTexts, item: ScanEntry) -> None:
        self._generated, self._turn = generated, (turn := generated.turn)
        depth = min(turn.passes[-1].depth if item.scan_depth is None else item.scan_depth, DEEPEST)
        widest = texts.of(item, max(turn.passes, key=lambda each: (each.feeds, each.depth)))
        window = range(oldest_scanned(turn.messages, depth if depth > 0 else 0), turn.messages)
        fired = list(map(turn.as_read, turn.fired))
        super().__init__(turn.lore, turn.as_read(item), widest, turn.chat, window, depth, fired)

    def all(self) -> list[Miss]:
        if self.item.entry.get(fields.DISABLED):
            return [SWITCHED_OFF]
        if not self.item.keys and any(self.item.entry.get(fields.KEYS)) and self.item.is_on:
            return [Miss("no-keys", "Its keys are empty on this turn, once their macros are expanded")]
        if miss := shut_off(self.item) or (None if self.item.keys else NO_KEYS):
            return [miss]
        if not self.depth > 0:
            return [Miss("scan-depth-zero", "Scan depth is 0, so nothing is searched")]
        return super().all()

    def of_keys(self, keys: Sequence[LoadedKey]) -> Iterator[Miss]:
        yield from filter(None, map(self._removed_by_script, dict.fromkeys(keys)))
        yield from super().of_keys(keys)
        yield from filter(None, map(self._in_unscanned_text, dict.fromkeys(keys)))

    def _removed_by_script(self, key: LoadedKey) -> Miss | None:
        speaker, turn = self._generated.speaker, self._turn
        for number in reversed(self.window) if speaker.scripts.all else ():
            depth = turn.messages - 1 - number - (turn.generation.kind == "continue")
            text = speaker.chat.visible[number].text
            if key.is_in(text) and (
                script := culprit(speaker.texts.scripts_on(number, depth), text, key.is_in)
            ):
                as_written = ChatText(speaker.chat.written, False, lambda at: speaker.chat.visible[at].text)
                marks = ScanText(as_written, number + 1, 1, (), ()).marks([key])  # type: ignore[list-item]
                name = script.owner.label.removeprefix("the ")
                sentence = (
                    f"The {name} removed {quoted(key.text)} from message {number + 1:,} before the scan"
                )
                return Miss("removed-by-script", sentence, marks)
        return None

    def _in_unscanned_text(self, key: LoadedKey) -> Miss | None:
        generated = self._generated
        macros, visible = generated.speaker.macros, generated.speaker.chat.visible
        not_scanned = "{key} is in {place}, which is not scanned"
        unscanned = [
            (each.label, each.text, not_scanned) for each in generated.injections if not each.is_scanned
        ]
        if not generated.is_note_due:
            not_added = "{key} is in {place}, which is not added on this turn"
            why = not_added if macros.setup.get(declared.NOTE_IS_SCANNED) else not_scanned
            unscanned.append((NOTE, note_text(macros.setup, macros.card), why))
        for number in reversed(self.window):
            reasoning = text_at(message_extras(visible[number]), "reasoning")
            if reasoning not in self._turn.chat.text(number):
                unscanned.append((f"the reasoning of message {number + 1:,}", reasoning, not_scanned))
        for label, text, why in unscanned:
            if text and key.is_in(macros.expand(text)):
                return Miss("not-scanned", why.format(key=quoted(key.text), place=label))
        return None

    def _scan_of_line(self, line: int) -> ScanText:
        return ScanText(self._turn.chat, line + 1, 1, (), ())

    def _why_scan_ended(self) -> str:
        if self._turn.overflowed_at:
            return "The budget was full, which ended recursion"
        return f"The scan ended after pass {len(self._turn.passes)}"
