"""What the card editor's tabs are made of, and the draft that they write to."""

from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QApplication, QBoxLayout, QWidget

from studio.formats.cards.edits import all_values
from studio.hosts.registry import host_of
from studio.lore.card import Card
from studio.lore.card_fields import KNOWN_AS, CardField
from studio.ui.core.session import Session
from studio.ui.live.spelling import Spelling
from studio.ui.widgets.basics import STRETCH, ElidedLabel, column, delay, label, row, tooltip
from studio.ui.widgets.macro_completer import MacroCompleter
from studio.ui.widgets.text import LineBox, TextBox, belongs_to_window
from studio.ui.write.cards.text_counts import TextCounts
from studio.ui.write.spelling import SpellCheck
from studio.workflows.write import cards_and_personas

_HEAVY_CHARACTERS = 250_000
_PAUSE_MS = 800


class CardDraft(QObject):
    """A card is stored whole. If embedded assets make that slow, typing is held until it pauses."""

    held = Signal()

    def __init__(self, session: Session, spelling: Spelling, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self.spelling = session, spelling
        self._card_id: str | None = None
        self._held: dict[CardField[Any], Any] = {}
        self._timer = delay(self, _PAUSE_MS, self.save)

    @property
    def card(self) -> Card | None:
        """Returns the card with any typing that is not stored yet."""
        stored = self._stored()
        return cards_and_personas.with_values(stored, self._held) if stored else None

    def assist_prose(self, box: TextBox) -> None:
        SpellCheck(box, self.spelling)
        self.complete_macros(box)

    def complete_macros(self, box: TextBox) -> None:
        MacroCompleter(box, lambda: host_of(self._session.resolved.profile).macro_names)

    def open(self, card_id: str | None) -> None:
        if card_id != self._card_id:
            self.save()
            self._card_id = card_id

    def type(self, values: cards_and_personas.CardValues) -> None:
        card, typed_in = self._stored(), QApplication.focusWidget()
        self._held.update(values)
        if card and typed_in and _characters((card.values, card.carried)) > _HEAVY_CHARACTERS:
            typed_in.installEventFilter(self)
            self._timer.start()
            self.held.emit()
        else:
            self.save()

    def change(self, values: cards_and_personas.CardValues, label: str) -> None:
        """Stores the values as an undo step of their own."""
        if card := self.save():
            self._session.apply(cards_and_personas.set_card_values(card, values, label))

    def save(self) -> Card | None:
        """Returns the card as it is then stored."""
        self._timer.stop()
        held, self._held = self._held, {}
        if held and (card := self._stored()):
            self._session.apply(cards_and_personas.set_card_values(card, held))
        return self._stored()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Whatever is done next, be it undo, export or quit, must find the typing saved."""
        if event.type() == QEvent.Type.FocusOut or belongs_to_window(event):
            self.save()
        return False

    def _stored(self) -> Card | None:
        return self._session.library.find(Card, self._card_id)


def _characters(parts: Iterable[object]) -> int:
    total = 0
    for part in parts:
        if isinstance(part, str):
            total += len(part)
        elif isinstance(part, dict | list):
            total += len(part) + _characters(part.values() if isinstance(part, dict) else part)
    return total


class Caption(QWidget):
    """A caption has a field's label, help and tokens, and a mark if the card's version lacks the field."""

    def __init__(self, *controls: QWidget) -> None:
        super().__init__()
        self.name, self.help = label(look="strong"), ElidedLabel(look="help")
        self.needs, self.tokens = label(look="needs"), label(look="muted")
        self.setLayout(row(self.name, self.help, STRETCH, self.needs, self.tokens, *controls))
        self.needs.hide()

    def say(self, name: str, advice: str) -> None:
        self.name.setText(name)
        self.help.setText(advice)
        self.help.setToolTip(tooltip(advice))

    def show_need(self, since: int, card: Card, *, is_used: bool) -> None:
        self.needs.setText("Needs a V3 export" if since == 3 else "Needs V2 or V3")
        self.needs.setToolTip(f"A V{card.version} card has no place for this. Export it as a later version.")
        self.needs.setVisible(is_used and since > card.version)


class CardTab(QWidget):
    def __init__(self, draft: CardDraft, counts: TextCounts) -> None:
        super().__init__()
        self.draft, self.counts = draft, counts
        self.boxes: dict[CardField[str], TextBox | LineBox] = {}
        self.captions: dict[CardField[Any], Caption] = {}
        self.controls: dict[CardField[Any], QWidget] = {}

    def show_card(self, card: Card) -> None:
        values = all_values(card)
        for field, caption in self.captions.items():
            caption.show_need(field.since, card, is_used=field.read(values) != field.default)
        for field, box in self.boxes.items():
            box.show_text(field.read(values))
            if isinstance(box, TextBox):
                self.counts.count(field, box.text())

    def show_counts(self) -> None:
        for field, box in self.boxes.items():
            if isinstance(box, TextBox):
                self.captions[field].tokens.setText(self.counts.figure(field))

    def captioned(self, field: CardField[Any], control: QWidget, *, help_below: bool = False) -> QBoxLayout:
        caption = self.captions[field] = Caption()
        known_as = f"In SillyTavern: {KNOWN_AS[field]}" if field in KNOWN_AS else ""
        caption.say(field.label, known_as if help_below else f"{field.help} {known_as}".strip())
        self.controls[field] = control
        control.setAccessibleDescription(field.help)
        below = [ElidedLabel(field.help, "help")] if help_below else []
        return column(caption, control, *below, spacing=4)

    def text_area(self, field: CardField[str], *, help_below: bool = False) -> QBoxLayout:
        box = self.boxes[field] = TextBox(field.label)
        box.edited.connect(lambda text: self.draft.type({field: text}))
        self.draft.assist_prose(box)
        return self.captioned(field, box, help_below=help_below)

    def text_line(self, field: CardField[str]) -> QBoxLayout:
        box = self.boxes[field] = LineBox(field.label)
        box.textEdited.connect(lambda text: self.draft.type({field: text}))
        return self.captioned(field, box, help_below=True)


def shared(box: QBoxLayout, *shares: int) -> QBoxLayout:
    """Divides a row or column among its parts in these proportions."""
    box.setSpacing(14)
    for index, share in enumerate(shares):
        box.setStretch(index, share)
    return box
