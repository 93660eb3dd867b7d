"""The tabs whose texts the model reads."""

from studio.lore import card_fields as fields
from studio.lore.card import Card
from studio.ui.widgets.basics import STRETCH, column, frame, row
from studio.ui.widgets.choosers import Chooser, NumberBox
from studio.ui.write.cards.draft import CardDraft
from studio.ui.write.cards.form import CardTab, shared
from studio.ui.write.cards.text_counts import TextCounts


class CharacterTab(CardTab):
    def __init__(self, draft: CardDraft, counts: TextCounts) -> None:
        super().__init__(draft, counts)
        description = self.text_area(fields.DESCRIPTION)
        sketches = shared(row(self.text_area(fields.PERSONALITY), self.text_area(fields.SCENARIO)), 1, 1)
        self.setLayout(shared(column(description, sketches), 3, 2))


class ExamplesTab(CardTab):
    def __init__(self, draft: CardDraft, counts: TextCounts) -> None:
        super().__init__(draft, counts)
        self.setLayout(self.text_area(fields.EXAMPLES))


class InstructionsTab(CardTab):
    def __init__(self, draft: CardDraft, counts: TextCounts) -> None:
        super().__init__(draft, counts)
        overrides = [
            self.text_area(each, help_below=True) for each in (fields.SYSTEM_PROMPT, fields.POST_HISTORY)
        ]
        note = self.text_area(fields.NOTE)
        self.note_depth = NumberBox(fields.NOTE_DEPTH.label, (0, 10_000))
        self.note_role = Chooser(fields.NOTE_ROLE.label)
        placing = column(
            self.captioned(fields.NOTE_DEPTH, self.note_depth, help_below=True),
            self.captioned(fields.NOTE_ROLE, self.note_role, help_below=True),
            STRETCH,
        )
        below = shared(row(note, frame(placing)), 3, 1)
        self.setLayout(shared(column(shared(row(*overrides), 1, 1), below), 1, 1))
        self.note_depth.edited.connect(lambda depth: draft.type({fields.NOTE_DEPTH: depth}))
        self.note_role.chosen.connect(lambda role: draft.change({fields.NOTE_ROLE: role}, "change card"))

    def show_card(self, card: Card) -> None:
        super().show_card(card)
        self.note_depth.show_number(fields.NOTE_DEPTH.read(card.values))
        self.note_role.offer(fields.NOTE_ROLES, fields.NOTE_ROLE.read(card.values))
