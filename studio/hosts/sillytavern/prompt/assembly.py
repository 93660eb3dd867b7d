"""What both kinds of API make of a scan: the placed entries, the examples and the injections."""

from studio.formats.sillytavern import generation_settings as declared
from studio.hosts.sillytavern.generation.injections import (
    CHARACTER_NOTE,
    NOTE,
    PERSONA,
    SUMMARY,
    Injection,
    Where,
)
from studio.hosts.sillytavern.generation.placement import Placed
from studio.hosts.sillytavern.generation.record import Generated
from studio.hosts.sillytavern.macros.cards import example_blocks
from studio.hosts.sillytavern.macros.moment import Moment
from studio.hosts.sillytavern.macros.variables import Owner
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.lore.fields import Position

LORE = "the lore"
_JOINING_ORDER = (SUMMARY, NOTE, CHARACTER_NOTE, PERSONA, LORE)  # at one depth; scripts' injections follow
_PERSONA_ABOVE_NOTE, _PERSONA_BELOW_NOTE = 2, 3


class Assembly:
    """With no moment given, its macros run in a copy of the one after the scan."""

    def __init__(self, generated: Generated, moment: Moment | None = None) -> None:
        moment = moment or generated.after_scan.copy()
        self.generated, self.moment, self.turn = generated, moment, generated.turn
        self.macros, self.setup, self.get = generated.speaker.macros, moment.setup, moment.setup.get
        self.placed = Placed(self.turn, generated.speaker.scripts, moment, is_note_due=generated.is_note_due)

    def expand(self, text: str, label: str) -> str:
        return self.macros.expand(text, self.moment, Owner(label))

    def examples(self) -> list[tuple[str, ScanEntry | None]]:
        """Returns each block of examples, with the entry that it comes from. Outlets are filled after it."""
        blocks: list[tuple[str, ScanEntry | None]] = [
            (each, None) for each in example_blocks(self.turn.card_texts["mes_example"])
        ]
        for position in (Position.BEFORE_EXAMPLES, Position.AFTER_EXAMPLES):
            for item in self.placed.at[position]:
                text = self.macros.as_card_text(
                    self.placed.texts[item], self.macros.card, self.moment, item.owner
                )
                at = 0 if position == Position.BEFORE_EXAMPLES else len(blocks)
                blocks[at:at] = [(each, item) for each in example_blocks(text)]
        self.moment.outlets = self.placed.outlets()
        return [] if self.get(declared.STRIPS_EXAMPLES) else blocks

    def injections(self) -> list[Injection]:
        """Returns those that have a text, with the entries among them, in the order in which they join."""
        found = [self._with_lore(each) if each.label == NOTE else each for each in self.generated.injections]
        by_place = {}  # a later block takes the place of an earlier one
        for depth, role, entries in self.placed.depth_blocks():
            text = "\n".join(self.placed.texts[item] for item in entries)
            by_place[repr(depth), repr(role)] = Injection(
                LORE, text, Where.IN_CHAT, depth, role, False, tuple(entries)
            )

        def place(injection: Injection) -> tuple[int, str]:
            known = injection.label in _JOINING_ORDER
            return (
                (_JOINING_ORDER.index(injection.label), "")
                if known
                else (len(_JOINING_ORDER), injection.label[:-1])
            )

        return sorted((each for each in (*found, *by_place.values()) if each.text), key=place)

    def _with_lore(self, note: Injection) -> Injection:
        before, after = Position.BEFORE_NOTE, Position.AFTER_NOTE
        text = f"{self.placed.joined(before)}\n{note.text}\n{self.placed.joined(after)}"
        text = text.removeprefix("\n").removesuffix("\n")
        if persona := self.setup.persona.description:
            joined = {_PERSONA_ABOVE_NOTE: f"{persona}\n{text}", _PERSONA_BELOW_NOTE: f"{text}\n{persona}"}
            text = joined.get(self.get(declared.PERSONA_POSITION), text)
        return note._replace(text=text, entries=(*self.placed.at[before], *self.placed.at[after]))
