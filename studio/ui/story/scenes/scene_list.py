"""A story's scenes in order. They are moved by dragging, or with Alt+Up and Alt+Down."""

from collections.abc import Collection

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QDropEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QListWidget,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from studio.common.english import one_line
from studio.continuity.scenes import Storyline
from studio.ui.theme.icons import draw_icon
from studio.ui.theme.rows import draw_backdrop, draw_line
from studio.ui.theme.theme import small_font, strong_font
from studio.ui.widgets.indexes import Index


class SceneList(QListWidget):
    picked = Signal(int)
    moved = Signal(int)  # the present scene's new number

    def __init__(self) -> None:
        super().__init__()
        self.line: Storyline | None = None
        self.stale: Collection[str] = ()
        self.setAccessibleName("Scenes")
        self.setUniformItemSizes(True)
        self.setItemDelegate(SceneDelegate(self))
        self.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.currentRowChanged.connect(self.picked)

    def show_scenes(self, line: Storyline, current: int, stale: Collection[str]) -> None:
        names = [scene.name for scene in line.scenes]
        self.blockSignals(True)
        if self.line is None or names != [scene.name for scene in self.line.scenes]:
            scrolled = self.verticalScrollBar().value()
            self.clear()
            self.addItems(names)
            self.executeDelayedItemsLayout()
            self.verticalScrollBar().setValue(scrolled)
        self.line, self.stale = line, stale
        self.setCurrentRow(current)
        self.blockSignals(False)
        self.viewport().update()

    def dropEvent(self, event: QDropEvent) -> None:
        """The list follows the project, so Qt must not move the row itself."""
        index = self.indexAt(event.position().toPoint())
        is_below = event.position().y() > self.visualRect(index).center().y()
        gap = index.row() + is_below if index.isValid() else self.count()
        event.setDropAction(Qt.DropAction.IgnoreAction)
        event.accept()
        self.setState(QAbstractItemView.State.NoState)
        self.moved.emit(gap - (gap > self.currentRow()))


class SceneDelegate(QStyledItemDelegate):
    def __init__(self, scenes: SceneList) -> None:
        super().__init__(scenes)
        self._list = scenes

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, option.fontMetrics.height() * 2 + 12)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        assert self._list.line is not None
        scene = self._list.line.scenes[index.row()]
        draw_backdrop(painter, option)
        top = QRect(
            option.rect.left() + 38,
            option.rect.top() + 6,
            option.rect.width() - 46,
            option.fontMetrics.height(),
        )
        bottom = top.translated(0, top.height())
        painter.save()
        if scene.id in self._list.stale:
            draw_icon(
                painter,
                QRect(top.right() - 14, top.center().y() - 6, 14, 14),
                "clock-counter-clockwise-bold",
                "warning",
            )
            top.setRight(top.right() - 18)
        for rect, text, font, role in (
            (
                QRect(option.rect.left() + 12, top.top(), 26, top.height()),
                str(index.row() + 1),
                small_font(),
                "muted",
            ),
            (top, one_line(scene.name) or "Untitled", strong_font(), "text"),
            (
                bottom,
                one_line(scene.summary) or "No summary yet",
                small_font(),
                "muted" if scene.summary else "faint",
            ),
        ):
            draw_line(painter, rect, text, font, role)
        painter.restore()
