"""Why the text of an entry that fired does not reach the model."""

from functools import cached_property

from studio.formats.sillytavern import generation_settings as declared
from studio.hosts.sillytavern.generation.placement import AROUND_NOTE, Placed, position_of
from studio.hosts.sillytavern.generation.record import Generated
from studio.hosts.sillytavern.prompt.making import chat_request, placed_entries
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.hosts.sillytavern.scan.token_counts import TokenCounter
from studio.lore.fields import Position


class Insertion:
    def __init__(self, generated: Generated, counter: TokenCounter) -> None:
        self._generated, self._counter = generated, counter

    def obstacle(self, item: ScanEntry) -> str:
        """Returns the verdict's second sentence, or an empty text if the entry is placed."""
        generated = self._generated
        if not generated.turn.text_of(item):
            return ""
        if position_of(item) is None:
            return "It has nowhere to be inserted"
        if not generated.is_note_due and position_of(item) in AROUND_NOTE:
            return "The note is not added on this turn, so it was not inserted"
        if generated.speaker.scripts.all and self._placed.texts.get(item) == "":
            return "A regex script left nothing of it to insert"
        return ""

    def notes(self, item: ScanEntry) -> list[str]:
        generated, position = self._generated, position_of(item)
        setup = generated.after_scan.setup
        if (
            self.obstacle(item)
            or item not in self._placed.texts
            or not (text := generated.turn.text_of(item))
        ):
            return []
        notes = ["A regex script rewrites its text, after the budget is counted."] * (
            self._placed.texts[item] != text
        )
        if not setup.is_chat_completion or position == Position.OUTLET or self._trimmed.get(item) is False:
            return notes
        if item in self._trimmed:
            return [*notes, "It was trimmed from the request, because the prompt is full."]
        if position in (Position.BEFORE_EXAMPLES, Position.AFTER_EXAMPLES) and not setup.get(
            declared.STRIPS_EXAMPLES
        ):
            return [
                *notes,
                "It is missing from the request. An example needs a line that starts with “{{user}}:” or"
                " “{{char}}:”.",
            ]
        return [*notes, "It is missing from the request, because its place in the prompt is switched off."]

    @cached_property
    def _placed(self) -> Placed:
        return placed_entries(self._generated)

    @cached_property
    def _trimmed(self) -> dict[ScanEntry, bool]:
        parts = reversed(chat_request(self._generated, self._counter))
        return {item: part.is_trimmed for part in parts for item in part.entries}
