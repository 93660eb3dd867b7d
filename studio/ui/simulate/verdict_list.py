"""A turn's verdicts, one to a row, and the panel that explains the chosen one."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractListModel, QItemSelection, QRect, Qt, Signal
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QFrame, QListView, QStyleOptionViewItem, QWidget

from studio.common.english import one_line
from studio.engine.results import Explanation, Outcome
from studio.lore.entry import Entry
from studio.ui.core.session import Session
from studio.ui.core.star_button import StarButton
from studio.ui.live.active_tokenizer import ActiveTokenizer
from studio.ui.live.results import LiveResults
from studio.ui.simulate.absence_button import AbsenceButton
from studio.ui.simulate.tune.remedy_panel import RemedyPanel
from studio.ui.theme.direction import as_sentences
from studio.ui.theme.icons import draw_icon
from studio.ui.theme.symbols import OUTCOMES
from studio.ui.theme.theme import small_font, strong_font
from studio.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    clear_layout,
    column,
    label,
    link_button,
    row,
    tool_button,
    tooltip,
)
from studio.ui.widgets.empty_state import IconBadge
from studio.ui.widgets.flow_layout import FlowLayout
from studio.ui.widgets.item_views import NO_INDEX, Index, TwoLineDelegate, draw_line
from studio.ui.widgets.menus import add_action, menu_text, popup_menu
from studio.workflows.simulate.absences import absence_of

_DISPLAY, _TOOLTIP = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole
_MOST_RELATED = 20
_MOST_LINKS = 3  # about one line, which leaves the list of verdicts its room


class VerdictModel(QAbstractListModel):
    def __init__(self, session: Session, parent: QListView) -> None:
        super().__init__(parent)
        self.explanations: Sequence[Explanation] = ()
        self._library = session.library

    def title(self, row: int) -> str:
        entry = self._library.find(Entry, self.explanations[row].entry_id)
        return one_line(entry.label) if entry else "A deleted entry"

    def rowCount(self, parent: Index = NO_INDEX) -> int:
        return 0 if parent.isValid() else len(self.explanations)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _TOOLTIP):
            return None
        explanation = self.explanations[index.row()]
        text = f"{self.title(index.row())}: {OUTCOMES[explanation.outcome].text}. {explanation.sentence}"
        return text if role == _DISPLAY else tooltip(text)


class VerdictDelegate(TwoLineDelegate):
    padding, indent, right_margin = 5, 40, 14

    def __init__(self, model: VerdictModel, vocabulary: ActiveTokenizer) -> None:
        super().__init__(model)
        self._model, self._vocabulary = model, vocabulary

    def draw(
        self, painter: QPainter, option: QStyleOptionViewItem, index: Index, top: QRect, bottom: QRect
    ) -> None:
        explanation = self._model.explanations[index.row()]
        symbol, role = OUTCOMES[explanation.outcome], "text" if explanation.outcome.fired else "muted"
        draw_icon(
            painter, QRect(option.rect.left() + 14, top.center().y() - 7, 17, 17), symbol.icon, symbol.color
        )
        draw_line(
            painter, top, self._vocabulary.replay_figure(explanation.tokens), option.font, role, right=True
        )
        title = top.adjusted(0, 0, -56, 0)
        if explanation.similarity is not None:
            score = f"similarity {explanation.similarity:.2f}"
            draw_line(painter, title, score, small_font(), "accent", right=True)
            title.setRight(title.right() - painter.fontMetrics().horizontalAdvance(score) - 8)
        draw_line(painter, title, self._model.title(index.row()), strong_font(), role)
        draw_line(painter, bottom, one_line(explanation.sentence), small_font(), "muted")


class VerdictList(QListView):
    picked = Signal(str)  # an entry's id

    def __init__(self, session: Session, vocabulary: ActiveTokenizer) -> None:
        super().__init__(uniformItemSizes=True)
        self.verdicts = VerdictModel(session, self)
        self._is_showing = False
        self.setAccessibleName("Entries on this turn")
        self.setModel(self.verdicts)
        self.setItemDelegate(VerdictDelegate(self.verdicts, vocabulary))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.activated.connect(
            lambda index: session.navigator.to_record.emit(self.verdicts.explanations[index.row()].entry_id)
        )

    def show_verdicts(self, explanations: Sequence[Explanation]) -> None:
        scrolled = self.verticalScrollBar().value()
        self.verdicts.beginResetModel()
        self.verdicts.explanations = explanations
        self.verdicts.endResetModel()
        self.executeDelayedItemsLayout()
        self.verticalScrollBar().setValue(scrolled)

    def highlight(self, entry_id: str | None) -> None:
        rows = (row for row, each in enumerate(self.verdicts.explanations) if each.entry_id == entry_id)
        self._is_showing = True
        self.setCurrentIndex(self.verdicts.index(next(rows, -1)))
        self._is_showing = False

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.currentIndex().isValid():  # or the explanation, growing below, would hide its own row
            self.scrollTo(self.currentIndex())

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        if not self._is_showing and (indexes := selected.indexes()):
            self.picked.emit(self.verdicts.explanations[indexes[0].row()].entry_id)


class WhyPanel(QFrame):
    entry_picked = Signal(object)  # an id, or None to close the panel

    def __init__(self, session: Session, engine: LiveResults) -> None:
        super().__init__()
        self._session, self._library = session, session.library
        self._entry_id = ""
        self.bring_in = AbsenceButton(session)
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
        self.star, self.remedies = StarButton(session), RemedyPanel(session, engine)
        tools = (self.bring_in, self.star, self.edit_button, close)
        self.heading = row(self._badge, self.title, self.outcome, STRETCH, *tools, spacing=6)
        parts = (self.heading, self.sentence, self.notes, self._related_row, self.remedies)
        self.setLayout(column(*parts, spacing=3, margins=(10, 6, 6, 8)))
        self.setProperty("look", "card")

    def show_explanation(self, entry: Entry, explanation: Explanation | None) -> None:
        """With no explanation, the entry is not in the replay."""
        symbol = OUTCOMES[explanation.outcome if explanation else Outcome.SILENT]
        self._entry_id = entry.id
        self.star.show_entry(entry.id)
        self.remedies.offer_for(explanation)
        self._badge.show_icon(symbol.icon, symbol.color)
        self.title.setText(one_line(entry.label))
        score = explanation.similarity if explanation else None
        self.outcome.setText(symbol.text if score is None else f"{symbol.text} · similarity {score:.2f}")
        why = explanation or absence_of(self._library, self._session.resolved, entry.book_id)
        self.sentence.setText(as_sentences(why.sentence))
        self.bring_in.offer(None if isinstance(why, Explanation) else why)
        self.notes.setText(as_sentences("\n".join(explanation.notes)) if explanation else "")
        self.notes.setVisible(bool(self.notes.text()))
        clear_layout(self._related)
        found = (self._library.find(Entry, each) for each in (explanation.related if explanation else ()))
        related = list(filter(None, found))[:_MOST_RELATED]
        for other in related[:_MOST_LINKS]:
            text = f"→ {menu_text(one_line(other.label, 18))}"
            link = link_button(text, partial(self.entry_picked.emit, other.id))
            link.setToolTip(tooltip(other.label))
            self._related.addWidget(link)
        if rest := related[_MOST_LINKS:]:
            self._related.addWidget(link_button(f"{len(rest)} more", partial(self._list_related, rest)))
        self._related_row.setVisible(self._related.count() > 0)

    def _list_related(self, entries: Sequence[Entry]) -> None:
        menu = popup_menu(self)
        for entry in entries:
            add_action(menu, menu_text(entry.label), partial(self.entry_picked.emit, entry.id))
        menu.popup(self._related_row.mapToGlobal(self._related_row.rect().bottomLeft()))
