"""The road from the card editor to the project."""

from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QApplication

from studio.lore.card import Card
from studio.lore.card_fields import CardField
from studio.ui.core.session import Session
from studio.ui.widgets.basics import delay
from studio.ui.widgets.text import belongs_to_window
from studio.workflows.write import cards_and_personas

_HEAVY_CHARACTERS = 250_000
_PAUSE_MS = 800


class CardDraft(QObject):
    """A card is stored whole. If embedded assets make that slow, typing is held until it pauses."""

    held = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._card_id: str | None = None
        self._held: dict[CardField[Any], Any] = {}
        self._timer = delay(self, _PAUSE_MS, self.save)

    @property
    def card(self) -> Card | None:
        """Returns the card with any typing that is not stored yet."""
        stored = self._stored()
        return cards_and_personas.with_values(stored, self._held) if stored else None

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
