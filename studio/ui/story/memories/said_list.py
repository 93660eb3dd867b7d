"""Where something was said: the story's own messages and scenes that best match some words."""

import asyncio
import re

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem

from studio.common.english import one_line
from studio.continuity.passage_search import Hit, PassageIndex
from studio.continuity.prose.timeline import story_passages
from studio.continuity.scenes import Storyline
from studio.ui.core.session import Session
from studio.ui.story.memories.table import draw_two_lines
from studio.ui.theme.theme import color, small_font
from studio.ui.widgets.basics import tooltip
from studio.ui.widgets.item_views import Index, draw_backdrop

_LEAD, _LONGEST = 30, 170  # characters of a passage before its first match, and in all


class SaidList(QListWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.hits: list[Hit] = []
        self._session = session
        self._index: tuple[Storyline, PassageIndex] | None = None
        self.setAccessibleName("Where it was said")
        self.setItemDelegate(_SaidDelegate(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemActivated.connect(lambda item: self._open(self.hits[self.row(item)]))

    async def search(self, line: Storyline, words: str) -> None:
        if words.strip() and (self._index is None or self._index[0] is not line):
            passages, _ = story_passages(line)
            self._index = line, await asyncio.to_thread(PassageIndex, passages)
        hits = self._index[1].search(words) if self._index and words.strip() else []
        if hits != self.hits:
            self.clear()
            self.hits = hits
            for hit in hits:
                item = QListWidgetItem(f"{_where(line, hit)}\n{_excerpt(hit)}", self)
                item.setToolTip(tooltip(one_line(hit.passage.text, 1500)))

    def _open(self, hit: Hit) -> None:
        if self._index:
            self._session.navigator.to_prose.emit(self._index[0].story.id, hit.passage.id, *_match(hit))


class _SaidDelegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, option.fontMetrics.height() * 3 + 12)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        (where, excerpt), height = index.data().split("\n", 1), option.fontMetrics.height()
        inside = option.rect.adjusted(14, 5, -10, -6)
        draw_backdrop(painter, option)
        painter.save()
        painter.setPen(color("text"))
        draw_two_lines(painter, inside.adjusted(0, height, 0, 0), excerpt)
        painter.setFont(small_font())
        painter.setPen(color("muted"))
        shown = painter.fontMetrics().elidedText(where, Qt.TextElideMode.ElideRight, inside.width())
        painter.drawText(inside, Qt.AlignmentFlag.AlignTop, shown)
        painter.restore()


def _where(line: Storyline, hit: Hit) -> str:
    passage = hit.passage
    scene = line.scenes[line.numbers[passage.scene_id]].name if passage.scene_id else ""
    parts = (f"Message {passage.number:,}" * bool(passage.number), passage.speaker, scene)
    return " · ".join(one_line(each, 24) for each in parts if each)


def _match(hit: Hit) -> tuple[int, int]:
    spans = (re.search(rf"\b{re.escape(each)}", hit.passage.text, re.IGNORECASE) for each in hit.words)
    return next((each.span() for each in spans if each), (0, 0))


def _excerpt(hit: Hit) -> str:
    text, at = hit.passage.text, _match(hit)[0]
    start = text.find(" ", at - _LEAD, at) + 1 if at > _LEAD else 0
    return "…" * bool(start) + one_line(text[start:].replace("*", ""), _LONGEST)
