"""Each entity as it is at the passage being read, with a strip of where it appears."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QMouseEvent, QPainter, QPainterPath
from PySide6.QtWidgets import QAbstractItemView, QListView, QStyledItemDelegate, QStyleOptionViewItem

from studio.common.english import one_line
from studio.continuity.ledger import EntityState
from studio.continuity.records import Category, Entity
from studio.ui.story.ledger.model import CATEGORY_ICONS, KIND_ICONS
from studio.ui.theme.icons import draw_icon
from studio.ui.theme.theme import color, small_font, strong_font
from studio.ui.widgets.basics import tooltip
from studio.ui.widgets.item_views import Index, TableModel, draw_backdrop, draw_line

_ROLE = Qt.ItemDataRole
_SIDE, _INDENT, _STRIP = 10, 32, 8


class Member(NamedTuple):
    entity: Entity
    state: EntityState
    changed: frozenset[Category]  # by this very passage


def state_text(name: str, state: EntityState) -> str:
    lines = [f"{each.capitalize()}: {one_line(', '.join(values), 300)}" for each, values in state.items()]
    return "\n".join([name, *(lines or ["Nothing is recorded up to here."])])


class _Members(TableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.items: Sequence[Member] = ()

    def shape(self) -> tuple[int, int]:
        return len(self.items), 1

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        if role not in (_ROLE.ToolTipRole, _ROLE.AccessibleTextRole):
            return None
        entity, state, _ = self.items[index.row()]
        text = state_text(" / ".join([entity.name, *entity.aliases]), state)
        return tooltip(text) if role == _ROLE.ToolTipRole else text


class CastList(QListView):
    passage_picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.members = _Members(self)
        self.appearances: Mapping[str, Sequence[int]] = {}
        self.at, self.count = 0, 1  # of passages
        self.line = QFontMetrics(strong_font()).height() + 1
        self.setAccessibleName("The state here")
        self.setModel(self.members)
        self.setItemDelegate(_Delegate(self))
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def entity(self) -> Entity | None:
        index = self.currentIndex()
        return self.members.items[index.row()].entity if index.isValid() else None

    def show_members(self, members: Sequence[Member], at: int, count: int) -> None:
        self.at, self.count = at, max(count, 1)
        if members != self.members.items:
            kept, scrolled = self.entity, self.verticalScrollBar().value()
            self.members.beginResetModel()
            self.members.items = members
            self.members.endResetModel()
            for row, each in enumerate(members if kept else ()):
                if kept and each.entity.id == kept.id:
                    self.setCurrentIndex(self.members.index(row, 0))
            self.verticalScrollBar().setValue(scrolled)
        self.viewport().update()

    def strip(self, area: QRect) -> QRect:
        left = area.left() + area.width() * 11 // 20
        return QRect(left, area.top() + 6 + (self.line - _STRIP) // 2, area.right() - _SIDE - left, _STRIP)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """A click on a strip goes to the nearest appearance."""
        super().mouseReleaseEvent(event)
        point = event.position().toPoint()
        strip = self.strip(self.visualRect(self.indexAt(point)))
        rows = self.appearances.get(self.entity.id, ()) if self.entity else ()
        if rows and strip.adjusted(-2, -6, 2, 6).contains(point):
            wanted = (point.x() - strip.left()) / strip.width() * self.count - 0.5
            self.passage_picked.emit(min(rows, key=lambda at: abs(at - wanted)))


class _Delegate(QStyledItemDelegate):
    def __init__(self, cast: CastList) -> None:
        super().__init__(cast)
        self._cast = cast
        self._marks: dict[str, QPainterPath] = {}  # by entity id
        self._marked: tuple[object, object] = (None, None)  # the appearances and the scale that those are of

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, (len(self._cast.members.items[index.row()].state) + 1) * self._cast.line + 12)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cast, area = self._cast, option.rect
        entity, state, changed = cast.members.items[index.row()]
        draw_backdrop(painter, option)
        painter.save()
        line, strip = (
            QRect(area.left() + _INDENT, area.top() + 6, area.width() - _INDENT - _SIDE, cast.line),
            cast.strip(area),
        )
        draw_icon(painter, QRect(area.left() + _SIDE, line.center().y() - 7, 16, 16), KIND_ICONS[entity.kind])
        draw_line(
            painter, line.adjusted(0, 0, -strip.width() - 6, 0), one_line(entity.name), strong_font(), "text"
        )
        self._draw_strip(painter, strip, entity.id)
        for category, values in state.items():
            line.translate(0, cast.line)
            badge = QRect(line.left(), line.center().y() - 6, 13, 13)
            draw_icon(painter, badge, CATEGORY_ICONS[category], category)
            font, role = small_font(bold=category in changed), category if category in changed else "text"
            draw_line(painter, line.adjusted(19, 0, 0, 0), one_line(", ".join(values)), font, role)
        painter.restore()

    def _draw_strip(self, painter: QPainter, strip: QRect, entity_id: str) -> None:
        count, width = self._cast.count, strip.width()
        painter.fillRect(strip, color("border"))
        if self._marked[0] is not self._cast.appearances or self._marked[1] != (count, width):
            self._marked, self._marks = (self._cast.appearances, (count, width)), {}
        if entity_id not in self._marks:
            self._marks[entity_id] = _marks(self._cast.appearances.get(entity_id, ()), count, width)
        painter.fillPath(self._marks[entity_id].translated(strip.topLeft()), color("accent"))
        here = strip.left() + int((self._cast.at + 0.5) * width / count)
        painter.fillRect(here - 1, strip.top() - 3, 2, _STRIP + 6, color("text"))


def _marks(rows: Sequence[int], count: int, width: int) -> QPainterPath:
    path = QPainterPath()
    for left in {at * width // count for at in rows}:
        path.addRect(left, 0, -(-width // count), _STRIP)
    path.setFillRule(Qt.FillRule.WindingFill)
    return path
