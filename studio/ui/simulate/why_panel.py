"""The whole story of one entry on one turn."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QWidget

from studio.common.english import one_line
from studio.engine.results import Explanation, Outcome
from studio.lore.entry import Entry
from studio.ui.core.session import Session
from studio.ui.theme.direction import as_sentences
from studio.ui.theme.symbols import OUTCOMES
from studio.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    clear_layout,
    column,
    label,
    link_button,
    row,
    tool_button,
)
from studio.ui.widgets.empty_state import IconBadge
from studio.ui.widgets.flow_layout import FlowLayout
from studio.ui.widgets.menus import menu_text

_MOST_RELATED = 6
_NOT_IN_REPLAY = "Its book takes no part in this replay. Bind the book, or tick it under Books."


class WhyPanel(QFrame):
    entry_picked = Signal(object)  # an id, or None to close the panel

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._library = session.library
        self._entry_id = ""
        self._badge = IconBadge("circle", 17)
        self.title = ElidedLabel(look="strong")
        self.outcome = label(look="muted")
        self.sentence = label(wrap=True)
        self.sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.notes = label(look="help", wrap=True)
        self._related = FlowLayout(2)
        self._related_row = QWidget()
        self._related_row.setLayout(self._related)
        self.edit_button = link_button("Edit", lambda: session.navigator.to_record.emit(self._entry_id))
        close = tool_button("x", "Close", partial(self.entry_picked.emit, None))
        close.setIconSize(close.iconSize() * 0.75)
        self.heading = row(self._badge, self.title, self.outcome, STRETCH, self.edit_button, close, spacing=6)
        self.setLayout(
            column(
                self.heading, self.sentence, self.notes, self._related_row, spacing=3, margins=(10, 6, 6, 8)
            )
        )
        self.setProperty("look", "card")

    def show_explanation(self, entry: Entry, explanation: Explanation | None) -> None:
        """With no explanation, the entry is not in the replay."""
        symbol = OUTCOMES[explanation.outcome if explanation else Outcome.SILENT]
        self._entry_id = entry.id
        self._badge.show_icon(symbol.icon, symbol.color)
        self.title.setText(one_line(entry.label))
        self.outcome.setText(symbol.text)
        self.sentence.setText(as_sentences(explanation.sentence) if explanation else _NOT_IN_REPLAY)
        self.notes.setText(as_sentences("\n".join(explanation.notes)) if explanation else "")
        self.notes.setVisible(bool(self.notes.text()))
        clear_layout(self._related)
        for entry_id in explanation.related[:_MOST_RELATED] if explanation else ():
            if other := self._library.find(Entry, entry_id):
                text = f"→ {menu_text(one_line(other.label, 30))}"
                self._related.addWidget(link_button(text, partial(self.entry_picked.emit, entry_id)))
        self._related_row.setVisible(self._related.count() > 0)
