"""One passage, laid out beside its notes."""

from collections.abc import Sequence
from itertools import groupby

from PySide6.QtCore import QPoint, QPointF, QRect, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QFont,
    QFontMetrics,
    QPainter,
    QPalette,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
)

from studio.checks.problem import Problem
from studio.common.english import one_line
from studio.continuity.prose.names import Mention
from studio.continuity.prose.timeline import Passage
from studio.ui.simulate.emphasis import emphasise
from studio.ui.story.read.notes import Note, draw_note, note_height
from studio.ui.theme.theme import color, faded, small_font, strong_font
from studio.ui.widgets.item_views import draw_line
from studio.ui.widgets.text import utf16_length

# Qt would start a new block at each of these. Swapped one for one, so that offsets still hold.
_NO_BREAKS = str.maketrans({"\r": "\u200b", "\u2029": " ", "\ufdd0": "\ufffd", "\ufdd1": "\ufffd"})
_LEFT, _GAP, _BETWEEN = 24, 14, 4
_UNDERLINE = QTextCharFormat.UnderlineStyle


def margin_left(width: int) -> int:
    return width - max(min(int(width * 0.4), 440), 200)


class Page:
    """Its coordinates start at its own top."""

    def __init__(
        self, passage: Passage, heading: str, mentions: Sequence[Mention], notes: Sequence[Note], font: QFont
    ) -> None:
        self.passage, self.mentions, self.notes, self._heading = passage, mentions, notes, heading
        self._line = QFontMetrics(strong_font()).height()
        self._top = (self._line + 18) * bool(heading)  # of the passage, under the scene's heading
        self._origin = QPoint(_LEFT, self._top + 7 + (self._line + 1) * bool(passage.number))
        self.boxes: list[QRect] = []  # of the notes
        self.height = self._width = 0
        self._document = document = QTextDocument(undoRedoEnabled=False, documentMargin=0, defaultFont=font)
        document.setPlainText(passage.text.translate(_NO_BREAKS))
        self._mark()
        lines = map(document.findBlockByNumber, range(document.blockCount()))
        for _, paragraph in groupby(lines, key=lambda line: not line.text().strip(" \u200b")):
            emphasise(list(paragraph))

    def lay_out(self, width: int, chosen: object, room: int) -> None:
        """The note with the chosen key gets that much room for its buttons."""
        left = margin_left(width)
        if width != self._width:
            self._width = width
            self._document.setTextWidth(max(left - _LEFT - _GAP, 100))
        bottom = self._origin.y() + max(int(self._document.size().height()), self._line)
        self.boxes, free, wide = [], self._top + 6, width - left - 20
        for note in self.notes:
            top = max(free, self.top_of(note.start) - 4 if note.end else 0)
            self.boxes.append(
                QRect(left + 10, top, wide, note_height(note, wide) + room * (note.key == chosen))
            )
            free = self.boxes[-1].bottom() + 1 + _BETWEEN
        self.height = max(bottom + 9, free + 2)

    def top_of(self, offset: int) -> int:
        position = self._position(offset)
        block = self._document.findBlock(position)
        top = self._document.documentLayout().blockBoundingRect(block).top()
        line = block.layout().lineForTextPosition(position - block.position())
        return self._origin.y() + int(top + (line.y() if line.isValid() else 0))

    def offset_at(self, point: QPoint, *, exactly: bool = False) -> int:
        """Returns -1 for a point that is not exactly on the text, if that is asked for."""
        accuracy = Qt.HitTestAccuracy.ExactHit if exactly else Qt.HitTestAccuracy.FuzzyHit
        position = self._document.documentLayout().hitTest(QPointF(point - self._origin), accuracy)
        units = self.passage.text.encode("utf-16-le", "surrogatepass")[: 2 * position]
        return len(units.decode("utf-16-le", "surrogatepass")) if position >= 0 else -1

    def word_at(self, offset: int) -> tuple[int, int]:
        cursor = self._cursor(offset, offset)
        cursor.select(QTextCursor.SelectionType.WordUnderCursor)
        word = cursor.selectedText()
        start = self.passage.text.find(word, max(offset - len(word), 0))
        return (start, start + len(word)) if start >= 0 else (offset, offset)

    def draw(
        self, painter: QPainter, chosen: object, selected: tuple[int, int] | None, *, is_current: bool
    ) -> None:
        left = margin_left(self._width)
        if self._heading:
            band = QRect(0, 6, self._width, self._top - 6)
            painter.fillRect(band, color("hover"))
            draw_line(
                painter, band.adjusted(_LEFT, 0, -_GAP, 0), one_line(self._heading), strong_font(), "text"
            )
        if is_current:
            painter.fillRect(QRect(8, self._top + 7, 3, self.height - self._top - 15), color("accent"))
        line = QRect(_LEFT, self._top + 7, left - _LEFT - _GAP, self._line)
        if self.passage.number:
            draw_line(painter, line, f"{self.passage.number:,}", small_font(), "muted", right=True)
            speaker = one_line(self.passage.speaker)
            draw_line(painter, line.adjusted(0, 0, -50, 0), speaker, small_font(bold=True), "muted")
        elif not self.passage.text.strip():
            draw_line(painter, line, "This scene has no text. Write it in Scenes.", small_font(), "muted")
        for note, box in zip(self.notes, self.boxes, strict=True):
            draw_note(painter, box, note, is_chosen=note.key == chosen)
        context = QAbstractTextDocumentLayout.PaintContext()
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.Text, color("text"))
        spans = [(each.start, each.end, "mark", "text") for each in self.notes if each.key == chosen]
        spans += [(*selected, "accent", "on_accent")] if selected else []
        context.palette, context.selections = palette, [self._selection(*each) for each in spans]
        painter.translate(self._origin)
        self._document.documentLayout().draw(painter, context)
        painter.translate(-self._origin)

    def _mark(self) -> None:
        named = QTextCharFormat()
        named.setBackground(faded("accent", 0.16))
        for mention in self.mentions:
            self._cursor(mention.start, mention.end).mergeCharFormat(named)
        for note in sorted(self.notes, key=lambda each: isinstance(each.subject, Problem)):
            if note.is_open:
                is_slip, style = isinstance(note.subject, Problem), QTextCharFormat()
                style.setUnderlineStyle(_UNDERLINE.WaveUnderline if is_slip else _UNDERLINE.DotLine)
                style.setUnderlineColor(color("danger" if is_slip else "accent"))
                self._cursor(note.start, note.end).mergeCharFormat(style)

    def _selection(
        self, start: int, end: int, back: str, front: str
    ) -> QAbstractTextDocumentLayout.Selection:
        selection, style = QAbstractTextDocumentLayout.Selection(), QTextCharFormat()
        style.setBackground(color(back))
        style.setForeground(color(front))
        selection.cursor, selection.format = self._cursor(start, end), style
        return selection

    def _position(self, offset: int) -> int:
        return utf16_length(self.passage.text[:offset])

    def _cursor(self, start: int, end: int) -> QTextCursor:
        cursor = QTextCursor(self._document)
        cursor.setPosition(self._position(start))
        cursor.setPosition(self._position(end), QTextCursor.MoveMode.KeepAnchor)
        return cursor
