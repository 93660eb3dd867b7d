"""The list of memories, under the headings of their scenes, edited in place."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QItemSelectionModel, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from studio.common.english import one_line
from studio.continuity.memories.memory_list import TOPICS, moment_of
from studio.continuity.records import Memory
from studio.continuity.scenes import Storyline
from studio.ui.theme.icons import draw_icon
from studio.ui.theme.theme import color, faded, small_font, strong_font
from studio.ui.widgets.basics import tooltip
from studio.ui.widgets.item_views import Index, TableModel, draw_backdrop, set_up_table

TOPIC, TEXT = 0, 1
THROUGHOUT = "Known in every scene"
_MIDDLE, _ELIDE = Qt.AlignmentFlag.AlignVCenter, Qt.TextElideMode.ElideRight
_TOPIC_COLORS = dict(zip(TOPICS, ("series_2", "series_4", "series_3", "series_1", "faint"), strict=True))


@dataclass(frozen=True)
class Heading:
    scene_id: str | None
    title: str
    count: int


Row = Heading | Memory


def topic_title(topic: str) -> str:
    return topic.replace("_", " ").capitalize() if topic in TOPICS else topic


def topic_named(title: str) -> str:
    return next((each for each in TOPICS if topic_title(each).casefold() == title.strip().casefold()), title)


def scene_title(line: Storyline, scene_id: str | None) -> str:
    number = line.numbers.get(scene_id or "")
    return THROUGHOUT if number is None else f"{number + 1} · {line.scenes[number].name or 'Untitled'}"


def grouped(line: Storyline, memories: Sequence[Memory]) -> list[Row]:
    groups: dict[str | None, list[Memory]] = defaultdict(list)
    for each in memories:
        groups[each.scene_id].append(each)
    rows: list[Row] = []
    for scene_id in sorted(groups, key=lambda scene_id: line.numbers.get(scene_id or "", -1)):
        rows += [Heading(scene_id, scene_title(line, scene_id), len(groups[scene_id])), *groups[scene_id]]
    return rows


class MemoryRows(TableModel):
    edited = Signal(object, int, str)  # a memory, a column and what was typed

    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[Row] = []
        self.line: Storyline | None = None
        self.at_risk: Collection[str] = ()
        self.scene_id: str | None = None

    def marks(self, memory: Memory) -> list[tuple[str, str, str]]:
        """Returns an icon, a colour and a meaning for each of the memory's marks."""
        marks = []
        if self.line and self.line.is_stale(memory, memory.scene_id):
            marks.append(
                (
                    "clock-counter-clockwise-bold",
                    "warning",
                    "The scene’s text has changed since this was written.",
                )
            )
        if memory.model:
            source = f" It is based on “{memory.passage}”" if memory.passage else ""
            marks.append(("sparkle", "muted", f"Written by {memory.model}.{source}"))
        if memory.id in self.at_risk:
            marks.append(("hourglass-low-bold", "danger", "At risk: this memory will be forgotten soon."))
        return marks

    def shape(self) -> tuple[int, int]:
        return len(self.rows), 2

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid():
            return Qt.ItemFlag.NoItemFlags
        row, flags = self.rows[index.row()], Qt.ItemFlag.ItemIsEnabled
        if isinstance(row, Heading):
            return flags
        flags |= Qt.ItemFlag.ItemIsSelectable
        return flags if row.archived else flags | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.AccessibleTextRole, Qt.ItemDataRole.ToolTipRole):
            return None
        row = self.rows[index.row()]
        if isinstance(row, Heading):
            lines = [f"{row.title}: {row.count:,}"]
        elif index.column() == TOPIC:
            lines = [topic_title(row.topic)]
        else:
            lines = [row.text[:2000], *(meaning for _, _, meaning in self.marks(row))]
            if (used := moment_of(row.used)) and 1971 < used.year < 3000:
                lines.append(f"Last used {used.astimezone():%Y-%m-%d %H:%M}")
        return tooltip("\n".join(lines)) if role == Qt.ItemDataRole.ToolTipRole else " ".join(lines)


def draw_pill(painter: QPainter, room: QRect, text: str, role: str) -> None:
    painter.setFont(small_font())
    metrics = painter.fontMetrics()
    text = metrics.elidedText(one_line(text), _ELIDE, room.width() - 16)
    pill = QRect(0, 0, metrics.horizontalAdvance(text) + 16, metrics.height() + 4)
    pill.moveCenter(room.center())
    pill.moveLeft(room.left())
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(faded(role, 0.22))
    painter.drawRoundedRect(pill, pill.height() / 2, pill.height() / 2)
    painter.setPen(color("text"))
    painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, text)


def draw_two_lines(painter: QPainter, room: QRect, text: str) -> None:
    metrics, text = painter.fontMetrics(), one_line(text, 600)
    first = metrics.elidedText(text, _ELIDE, room.width())
    if first != text:
        end = first.rfind(" ") if " " in first[len(first) // 2 :] else len(first) - 1
        text = f"{text[:end]}\n{metrics.elidedText(text[end:].lstrip(), _ELIDE, room.width())}"
    painter.drawText(room, _MIDDLE, text)


class MemoryTable(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.memories = MemoryRows()
        set_up_table(self, "Memories", self.memories)
        self.setItemDelegate(MemoryDelegate(self))
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setEditTriggers(self.EditTrigger.DoubleClicked | self.EditTrigger.EditKeyPressed)
        self.horizontalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() * 2 + 8)
        self.setColumnWidth(TOPIC, self.fontMetrics().horizontalAdvance("User preference") + 32)

    def show_rows(self, rows: Sequence[Row]) -> None:
        if rows != self.memories.rows:
            self._replace_rows(rows)
        self.viewport().update()

    def selected(self) -> list[Memory]:
        spans = sorted((each.top(), each.bottom() + 1) for each in self.selectionModel().selection().toList())
        rows = (row for start, stop in spans for row in self.memories.rows[start:stop])
        return list({row.id: row for row in rows if isinstance(row, Memory)}.values())

    def point_at(self, memory_id: str) -> None:
        for number, row in enumerate(self.memories.rows):
            if isinstance(row, Memory) and row.id == memory_id:
                flags = QItemSelectionModel.SelectionFlag
                index = self.memories.index(number, TEXT)
                self.selectionModel().setCurrentIndex(index, flags.ClearAndSelect | flags.Rows)
                self.scrollTo(index)

    def scroll_to_scene(self, scene_id: str | None) -> None:
        for number, row in enumerate(self.memories.rows):
            if isinstance(row, Heading) and row.scene_id == scene_id:
                self.scrollTo(self.memories.index(number + row.count, TOPIC))
                self.scrollTo(self.memories.index(number, TOPIC))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and self.state() != self.State.EditingState and self.currentIndex().isValid():
            self.edit(self.currentIndex(), self.EditTrigger.EditKeyPressed, event)
        else:
            super().keyPressEvent(event)

    def _replace_rows(self, rows: Sequence[Row]) -> None:
        chosen, scrolled = self.selected(), self.verticalScrollBar().value()
        for number, row in enumerate(self.memories.rows):
            if isinstance(row, Heading):  # a row's height outlives a reset
                self.setRowHeight(number, self.verticalHeader().defaultSectionSize())
        self.memories.beginResetModel()
        self.memories.rows = rows
        self.memories.endResetModel()
        self.clearSpans()
        for number, row in enumerate(rows):
            if isinstance(row, Heading):
                self.setSpan(number, TOPIC, 1, 2)
                self.setRowHeight(number, self.fontMetrics().height() + 12)
        self.updateGeometries()
        self.verticalScrollBar().setValue(scrolled)
        if len(chosen) == 1:
            self.point_at(chosen[0].id)


class MemoryDelegate(QStyledItemDelegate):
    def __init__(self, table: MemoryTable) -> None:
        super().__init__(table)
        self._memories = table.memories

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, room = self._memories.rows[index.row()], option.rect.adjusted(14, 0, -8, 0)
        painter.save()
        if isinstance(row, Heading):
            is_present = row.scene_id is not None and row.scene_id == self._memories.scene_id
            painter.fillRect(option.rect, color("sunken"))
            if is_present:
                painter.fillRect(option.rect.adjusted(0, 0, 3 - option.rect.width(), 0), color("accent"))
            self._draw_heading(painter, room, row, "accent" if is_present else "text")
        else:
            draw_backdrop(painter, option)
            if index.column() == TOPIC:
                draw_pill(painter, room, topic_title(row.topic), _TOPIC_COLORS.get(row.topic, "series_5"))
            else:
                self._draw_text(painter, room.adjusted(-12, 0, 0, 0), row)
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(option.rect.adjusted(0, option.rect.height() - 1, 0, 0), color("accent"))
        painter.restore()

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        memory = self._memories.rows[index.row()]
        assert isinstance(memory, Memory)
        if index.column() == TEXT:
            box = QLineEdit(memory.text, parent, maxLength=2**24)
            box.setText(memory.text)
            box.setAccessibleName("Memory")
            return box
        topics = QComboBox(parent, editable=True)
        topics.setAccessibleName("Topic")
        topics.addItems([topic_title(each) for each in dict.fromkeys([*TOPICS, memory.topic])])
        topics.setCurrentText(topic_title(memory.topic))
        # Later, since after Enter Qt closes the editor by itself.
        topics.activated.connect(lambda: QTimer.singleShot(0, self, lambda: self._finish(topics)))
        return topics

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        editor.setGeometry(option.rect.adjusted(0, 2, 0, -2))

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """The editor was filled when it was made."""

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        memory = self._memories.rows[index.row()]
        if isinstance(editor, QComboBox):
            self._memories.edited.emit(memory, TOPIC, topic_named(editor.currentText()))
        elif isinstance(editor, QLineEdit):
            self._memories.edited.emit(memory, TEXT, editor.text())

    def _finish(self, editor: QWidget) -> None:
        if editor.isVisible():  # an editable box also reports a choice as it closes
            self.commitData.emit(editor)
            self.closeEditor.emit(editor)

    def _draw_heading(self, painter: QPainter, room: QRect, heading: Heading, role: str) -> None:
        painter.setFont(strong_font())
        painter.setPen(color(role))
        title = painter.fontMetrics().elidedText(one_line(heading.title), _ELIDE, room.width() - 70)
        painter.drawText(room, _MIDDLE, title)
        rest = room.adjusted(painter.fontMetrics().horizontalAdvance(title) + 8, 0, 0, 0)
        draw_pill(painter, rest, f"{heading.count:,}", "faint")

    def _draw_text(self, painter: QPainter, room: QRect, memory: Memory) -> None:
        for name, role, _ in self._memories.marks(memory):
            draw_icon(painter, QRect(room.right() - 16, room.center().y() - 7, 15, 15), name, role)
            room.setRight(room.right() - 22)
        painter.setPen(color("muted" if memory.archived else "text"))
        draw_two_lines(painter, room, memory.text)
