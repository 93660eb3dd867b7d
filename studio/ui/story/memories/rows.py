"""Memories as a table's rows, under the headings of their scenes."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal

from studio.continuity.memories.memory_list import TOPICS, moment_of
from studio.continuity.records import Memory
from studio.continuity.scenes import Storyline
from studio.ui.widgets.basics import tooltip
from studio.ui.widgets.indexes import NO_INDEX, Index

TOPIC, TEXT = 0, 1
THROUGHOUT = "Known throughout"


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


class MemoryRows(QAbstractTableModel):
    edited = Signal(object, int, str)  # a memory, a column and what was typed

    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[Row] = []
        self.line: Storyline | None = None
        self.at_risk: Collection[str] = ()
        self.scene_id: str | None = None

    def marks(self, memory: Memory) -> list[tuple[str, str, str]]:
        """Each an icon, its colour and its meaning."""
        marks = []
        if self.line and self.line.is_stale(memory, memory.scene_id):
            marks.append(("clock-counter-clockwise-bold", "warning", "Its scene has changed since."))
        if memory.model:
            source = f", from “{memory.passage}”" if memory.passage else "."
            marks.append(("sparkle", "muted", f"Written by {memory.model}{source}"))
        if memory.id in self.at_risk:
            marks.append(("hourglass-low-bold", "danger", "At risk: among the next to be forgotten."))
        return marks

    def rowCount(self, parent: Index = NO_INDEX) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = NO_INDEX) -> int:
        return 2

    def flags(self, index: Index) -> Qt.ItemFlag:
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
