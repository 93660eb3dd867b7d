"""What a replacement would change, a row for each field, each with a tick."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from studio.common.english import one_line
from studio.ui.theme.theme import color
from studio.ui.widgets.item_views import Index, TableModel, draw_backdrop
from studio.workflows.write.replacing import Replacement

EXCERPT_COLUMN = 2
_HEADINGS = ("Entry", "In", "First match")
_DISPLAY, _CHECK = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.CheckStateRole
_PLAIN = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_VISIBLE_BREAKS = str.maketrans({"\n": "↵", "\r": "", "\t": " "})


class ReplacementModel(TableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.found: Sequence[Replacement] = ()
        self._unticked: set[tuple[str, str]] = set()  # by entry and field, so that it outlasts retyping

    def show_found(self, found: Sequence[Replacement]) -> None:
        self.beginResetModel()
        self.found = found
        self.endResetModel()

    def ticked(self) -> list[Replacement]:
        return [each for each in self.found if _key(each) not in self._unticked]

    def shape(self) -> tuple[int, int]:
        return len(self.found), len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        return _HEADINGS[section] if role == _DISPLAY and orientation is Qt.Orientation.Horizontal else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid():
            return Qt.ItemFlag.NoItemFlags
        return _PLAIN | Qt.ItemFlag.ItemIsUserCheckable if index.column() == 0 else _PLAIN

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        each = self.found[index.row()]
        if role == _CHECK and index.column() == 0:
            return Qt.CheckState.Unchecked if _key(each) in self._unticked else Qt.CheckState.Checked
        if role != _DISPLAY:
            return None
        where = each.field.label + f" ×{each.matches}" * (each.matches > 1)
        return (one_line(each.entry.label), where, "{}[{} → {}]{}".format(*each.excerpt))[index.column()]

    def setData(self, index: Index, value: Any, role: int = _CHECK) -> bool:
        self._unticked ^= {_key(self.found[index.row()])}
        self.dataChanged.emit(index, index)
        return True


class ExcerptDelegate(QStyledItemDelegate):
    def __init__(self, model: ReplacementModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        draw_backdrop(painter, option)
        rect = option.rect.adjusted(8, 0, -4, 0)
        looks = (("muted", ""), ("danger", "danger_soft"), ("good", "good_soft"), ("muted", ""))
        painter.save()
        for text, (ink, paper) in zip(self._model.found[index.row()].excerpt, looks, strict=True):
            font = painter.font()
            font.setStrikeOut(ink == "danger")
            font.setUnderline(ink == "good")
            painter.setFont(font)
            shown = option.fontMetrics.elidedText(
                text[:200].translate(_VISIBLE_BREAKS), Qt.TextElideMode.ElideRight, rect.width()
            )
            width = option.fontMetrics.horizontalAdvance(shown)
            if paper:
                painter.fillRect(rect.left(), rect.top() + 5, width, rect.height() - 10, color(paper))
            painter.setPen(color(ink))
            painter.drawText(rect, Qt.AlignmentFlag.AlignVCenter, shown)
            rect.setLeft(min(rect.left() + width, rect.right()))
        painter.restore()


def _key(replacement: Replacement) -> tuple[str, str]:
    return replacement.entry.id, replacement.field.name
