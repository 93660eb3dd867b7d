"""Draws a row of the tree: its icon, its name, its star, its problems and its tokens."""

from typing import cast

from PySide6.QtCore import QEvent, QObject, QRect, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLineEdit, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from studio.common.english import one_line
from studio.lore.book import Book, Folder
from studio.lore.card import Card
from studio.lore.entry import Entry
from studio.ui.live.results import LiveResults
from studio.ui.theme.direction import as_name
from studio.ui.theme.icons import draw_icon
from studio.ui.theme.symbols import SEVERITIES, TIERS, entry_symbol
from studio.ui.theme.theme import color, small_font, strong_font
from studio.ui.tree.items import CARDS, TreeItem, TreeSection
from studio.ui.tree.model import LoreModel
from studio.ui.widgets.basics import key_pressed
from studio.ui.widgets.item_views import Index, draw_backdrop

_ICON, _MARK, _GAP = 16, 13, 7
_STAR = "star-fill", "warning"
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


class RowDelegate(QStyledItemDelegate):
    def __init__(self, engine: LiveResults, lore: LoreModel, parent: QWidget) -> None:
        super().__init__(parent)
        self._engine, self._lore = engine, lore

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(120, option.fontMetrics.height() + 9)

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        """The name is saved as it is typed, so Escape has to put the old one back."""
        editor = QLineEdit(parent)
        editor.setProperty("original", index.data(Qt.ItemDataRole.EditRole))
        editor.textEdited.connect(lambda: self.commitData.emit(editor))
        return editor

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(watched, QLineEdit) and key_pressed(event) == Qt.Key.Key_Escape:
            watched.setText(watched.property("original"))
            self.commitData.emit(watched)
        return super().eventFilter(watched, event)

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        editor.setGeometry(option.rect.adjusted(_ICON + 4, 1, -4, -1))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        item = cast(TreeItem, index.internalPointer())
        draw_backdrop(painter, option)
        rect = option.rect.adjusted(2, 0, -10, 0)
        painter.save()
        icon_name, role = self._icon_of(item)
        draw_icon(
            painter, QRect(rect.left(), rect.center().y() - _ICON // 2 + 1, _ICON, _ICON), icon_name, role
        )
        rect.setLeft(rect.left() + _ICON + _GAP)

        painter.setFont(small_font())
        painter.setPen(color("muted"))
        if item.tokens is not None and (item.children or not isinstance(item.subject, TreeSection)):
            figure = self._engine.vocabulary.figure(item.tokens)
            painter.drawText(rect, _MIDDLE | Qt.AlignmentFlag.AlignRight, figure)
            # At least three digits wide, so that the marks beside it line up.
            rect.setRight(rect.right() - painter.fontMetrics().horizontalAdvance(figure.rjust(3, "0")) - _GAP)
        problem = self._mark_of(item, is_open=bool(option.state & QStyle.StateFlag.State_Open))
        for mark in filter(None, (problem, _STAR if item.subject.id in self._lore.starred else None)):
            draw_icon(
                painter, QRect(rect.right() - _MARK, rect.center().y() - _MARK // 2, _MARK, _MARK), *mark
            )
            rect.setRight(rect.right() - _MARK - _GAP)

        font = strong_font() if isinstance(item.subject, TreeSection) else option.font
        font.setStrikeOut(not item.is_on)
        painter.setFont(font)
        painter.setPen(color("text" if item.is_on else "muted"))
        _draw_and_advance(painter, rect, one_line(item.name) or "Untitled")
        if item.note and rect.width() > 30:
            painter.setFont(small_font())
            painter.setPen(color("muted"))
            _draw_and_advance(painter, rect, one_line(item.note))
        painter.restore()

    def _mark_of(self, item: TreeItem, *, is_open: bool) -> tuple[str, str] | None:
        """Returns an entry's gravest problem. A closed book or folder shows those inside it in outline."""
        problems = self._engine.problems
        if own := problems.by_entry.get(item.subject.id):
            return SEVERITIES[own[0].rule.severity][:2]
        if not is_open and (worst := problems.worst_inside.get(item.subject.id)):
            return SEVERITIES[worst].icon.removesuffix("-fill"), SEVERITIES[worst].color
        return None

    def _icon_of(self, item: TreeItem) -> tuple[str, str]:
        subject = item.subject
        if isinstance(subject, TreeSection):
            return (
                TIERS[subject.tier][:2]
                if subject.tier
                else ("users" if subject == CARDS else "link-break", "muted")
            )
        if isinstance(subject, Entry):
            if subject.id in self._engine.replays.overview.key_problems:
                return "warning-fill", "danger"
            name, role = entry_symbol(subject)[:2]
        elif isinstance(subject, Book | Folder):
            name, role = "book" if isinstance(subject, Book) else "folder-simple", "muted"
        else:
            name, role = "identification-card" if isinstance(subject, Card) else "user", "muted"
        return name, role if item.is_on else "faint"


def _draw_and_advance(painter: QPainter, rect: QRect, text: str) -> None:
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, rect.width())
    painter.drawText(rect, _MIDDLE, as_name(shown))
    rect.setLeft(rect.left() + painter.fontMetrics().horizontalAdvance(shown) + _GAP)
