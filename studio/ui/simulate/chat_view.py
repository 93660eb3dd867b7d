"""The chat, with each turn's tally beside the message before it and the matched keys marked."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from itertools import groupby

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from studio.analysis.turns import turn_name, turns_by_message
from studio.common.english import one_line
from studio.engine.results import Mark, TurnSummary
from studio.formats.sillytavern.chat_file import further_turns
from studio.lore.chat import Message
from studio.ui.simulate.emphasis import emphasise
from studio.ui.simulate.message_extras import extras_label, show_extras
from studio.ui.theme.direction import align_by_direction
from studio.ui.theme.theme import color, faded, small_font
from studio.ui.theme.zoom import TextZoom
from studio.ui.widgets.text import utf16_length

# Qt would start a new block at each of these. Swapped one for one, so that offsets still hold.
_NO_BREAKS = str.maketrans({"\r": "\u200b", "\u2029": " ", "\ufdd0": "\ufffd", "\ufdd1": "\ufffd"})
_MARGIN = 22
_MOST_IN_VIEW = 20  # messages
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


class ChatView(QPlainTextEdit):
    """The chat is one document, since Qt lays that out lazily however long the chat is.

    Each message is an empty line, on which its heading is painted, its text, and an empty line as a gap.
    """

    turn_clicked = Signal(int)
    turn_stepped = Signal(int)

    def __init__(self) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self._marked: tuple[Sequence[Mark], Sequence[Mark], Collection[Mark]] = ((), (), ())
        self._emphasised: set[int] = set()  # rows; each is styled when it first comes into view
        self.extras_links: dict[int, QRect] = {}  # by row, as last painted
        self.viewport().setMouseTracking(True)
        self.setAcceptDrops(False)
        self.messages: Sequence[Message] = ()
        self._rows: dict[str, int] = {}
        self._first_blocks: list[int] = []
        self._numbers: list[int] = []
        self._turns: Sequence[TurnSummary] = ()
        self._turn_rows: list[int] = []  # of the message before each turn; a swipe can go back by one
        self._turns_after: dict[int, list[int]] = {}  # by row
        self._turn = -1
        self._is_clicking = False  # the text must not move under the pointer
        self.setAccessibleName("Chat")
        self.setProperty("look", "bare")
        TextZoom(self)
        align_by_direction(self)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.document().setDocumentMargin(_MARGIN)

    def show_messages(self, messages: Sequence[Message], first_number: int = 1) -> None:
        if messages == self.messages:
            return
        scrolled = self.verticalScrollBar().value()
        self.messages = messages
        self._rows = {message.id: row for row, message in enumerate(messages)}
        self._first_blocks, self._numbers = [], []
        block, visible = 0, first_number - 1
        for message in messages:
            visible += not message.hidden
            self._first_blocks.append(block)
            self._numbers.append(visible)
            block += message.text.count("\n") + 3
        self.show_marks(())
        self._emphasised.clear()
        self.setPlainText("\n".join(f"\n{message.text}\n" for message in messages).translate(_NO_BREAKS))
        self.verticalScrollBar().setValue(scrolled)
        self.show_turns(self._turns, self._turn)

    def show_turns(self, turns: Sequence[TurnSummary], current: int) -> None:
        known = all(turn.last_message_id in self._rows for turn in turns if turn.messages)
        self._turns, self._turn = (turns, current) if known else ((), -1)
        self._turn_rows = [self._rows.get(turn.last_message_id, 0) for turn in self._turns]
        by_message = turns_by_message(self._turns).items()
        self._turns_after = {self._rows[each]: indexes for each, indexes in by_message if each in self._rows}
        self.viewport().update()

    def show_marks(
        self, marks: Sequence[Mark], focused: Sequence[Mark] = (), unfired: Collection[Mark] = ()
    ) -> None:
        """`unfired` are those of the marks whose entries were cut or blocked."""
        self._marked = marks, focused, unfired
        styled = [(mark, False) for mark in dict.fromkeys(marks)] + [(mark, True) for mark in focused]
        styled.sort(key=lambda each: (each[1], each[0] not in unfired))  # later ones are drawn on top
        self.setExtraSelections(
            [
                self._selection(mark, _mark_style(is_focused=is_focused, has_fired=mark not in unfired))
                for mark, is_focused in styled
                if mark.message_id in self._rows
            ]
        )

    def scroll_to_turn(self) -> None:
        """Puts the message before the turn at the bottom, so that all that was scanned is above it."""
        if 0 <= self._turn < len(self._turn_rows) and not self._is_clicking:
            last_block = self._last_block(row := self._turn_rows[self._turn]) + 1
            for each in range(max(row - _MOST_IN_VIEW, 0), row + 1):  # styling changes their heights
                self._emphasise(each)
            self.verticalScrollBar().setValue(0)
            self.setTextCursor(QTextCursor(self.document().findBlockByNumber(last_block)))
            self.ensureCursorVisible()

    def scroll_to_end(self) -> None:
        self.moveCursor(QTextCursor.MoveOperation.End)

    def select_mark(self, mark: Mark) -> None:
        if mark.message_id in self._rows:
            self.setTextCursor(self._cursor_over(mark))

    def scroll_to_mark(self, mark: Mark) -> None:
        if mark.message_id in self._rows:
            cursor = self._cursor_over(mark)
            cursor.clearSelection()
            self.setTextCursor(cursor)

    def message_at(self, point: QPoint) -> Message | None:
        return self.messages[self._row_at(point)] if self.messages else None

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:  # the marks hold the last theme's colours
            self.show_marks(*self._marked)

    def message_at_cursor(self) -> Message | None:
        row = bisect_right(self._first_blocks, self.textCursor().blockNumber()) - 1
        return self.messages[row] if self.messages else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        shapes = Qt.CursorShape
        self.viewport().setCursor(shapes.PointingHandCursor if self._extras_at(event) else shapes.IBeamCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() != Qt.MouseButton.LeftButton or self.textCursor().hasSelection():
            return
        if message := self._extras_at(event):
            show_extras(self, message)
        elif self._turns:
            self._is_clicking = True
            self.turn_clicked.emit(self._turn_from(self._row_at(event.position().toPoint())))
            self._is_clicking = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right) and not event.modifiers():
            self.turn_stepped.emit(1 if event.key() == Qt.Key.Key_Right else -1)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        bubbles, self.extras_links = self._visible_bubbles(), {}
        current_row = (
            self._turn_rows[self._turn] if 0 <= self._turn < len(self._turn_rows) else len(self.messages)
        )
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for row, rect in bubbles.items():
                painter.setPen(color("accent" if row == current_row else "border"))
                painter.setBrush(color("sunken" if self.messages[row].is_user else "surface"))
                painter.drawRoundedRect(rect, 8, 8)
                self._paint_heading(painter, row, rect, is_current=row == current_row)
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            for row, rect in bubbles.items():
                if row > current_row or self.messages[row].hidden:  # no part of this turn's scan
                    painter.fillRect(rect.adjusted(-1, -1, 1, 1), faded("surface", 0.45))

    def _paint_heading(self, painter: QPainter, row: int, bubble: QRectF, *, is_current: bool) -> None:
        message = self.messages[row]
        line = QRect(
            _MARGIN, int(bubble.top()) + 4, self.viewport().width() - 2 * _MARGIN, self.fontMetrics().height()
        )
        painter.setFont(small_font(bold=is_current))
        if indexes := self._turns_after.get(row):
            index = self._turn if self._turn in indexes else indexes[0]
            turn, others = self._turns[index], f" +{len(indexes) - 1}" * (len(indexes) > 1)
            tally = (
                (f" · {turn.cut} cut" * bool(turn.cut), "danger"),
                (
                    f"{turn_name(index, turn)}{others} · {turn.fired} fired",
                    "accent" if is_current else "muted",
                ),
            )
            for text, role in tally:
                painter.setPen(color(role))
                painter.drawText(line, _MIDDLE | Qt.AlignmentFlag.AlignRight, text)
                line.setRight(line.right() - painter.fontMetrics().horizontalAdvance(text))
        painter.setFont(small_font(bold=True))
        name = painter.fontMetrics().elidedText(
            one_line(message.name), Qt.TextElideMode.ElideRight, line.width() - 60
        )
        painter.setPen(color("text"))
        painter.drawText(line, _MIDDLE, name)
        line.setLeft(line.left() + painter.fontMetrics().horizontalAdvance(name) + 8)
        painter.setFont(small_font())
        painter.setPen(color("muted"))
        then = f" · then {', '.join(kinds)}" if (kinds := further_turns(message)) else ""
        note = "hidden" if message.hidden else f"{self._numbers[row]}{then}"
        line.setLeft(_draw_elided(painter, line, note).right() + 10)
        if message.carried and (extras := extras_label(message)):
            font = small_font()
            font.setUnderline(True)
            painter.setFont(font)
            painter.setPen(color("accent"))
            self.extras_links[row] = _draw_elided(painter, line, extras)

    def _extras_at(self, event: QMouseEvent) -> Message | None:
        rows = (row for row, link in self.extras_links.items() if link.contains(event.position().toPoint()))
        return next((self.messages[row] for row in rows if row < len(self.messages)), None)

    def _emphasise(self, row: int) -> None:
        if row not in self._emphasised:
            self._emphasised.add(row)
            numbers = range(self._first_blocks[row] + 1, self._last_block(row) + 1)
            lines = map(self.document().findBlockByNumber, numbers)
            for _, paragraph in groupby(lines, key=lambda line: not line.text().strip(" \u200b")):
                emphasise(list(paragraph))

    def _turn_from(self, row: int) -> int:
        """Returns the first turn at or after the message. Clicking it again steps through its others."""
        nearest = min((each for each in self._turns_after if each >= row), default=None)
        if nearest is None:
            return len(self._turns) - 1
        indexes = self._turns_after[nearest]
        is_again = nearest == row and self._turn in indexes
        return indexes[(indexes.index(self._turn) + 1) % len(indexes) if is_again else 0]

    def _visible_bubbles(self) -> dict[int, QRectF]:
        bubbles: dict[int, QRectF] = {}
        block = self.firstVisibleBlock()
        top = self.blockBoundingGeometry(block).translated(self.contentOffset()).top()
        while self.messages and block.isValid() and top < self.viewport().height() + 60:
            number = block.blockNumber()
            row = bisect_right(self._first_blocks, number) - 1
            self._emphasise(row)
            height = self.blockBoundingRect(block).height()
            if row not in bubbles:
                start = top - 5.5 if number == self._first_blocks[row] else top - 100.5
                bubbles[row] = QRectF(
                    _MARGIN - 11.5, int(start) + 0.5, self.viewport().width() - 2 * _MARGIN + 23, 0
                )
            bubbles[row].setBottom(int(top + (7 if number > self._last_block(row) else height + 20)) + 0.5)
            top += height
            block = block.next()
        return bubbles

    def _last_block(self, row: int) -> int:
        return self._first_blocks[row] + self.messages[row].text.count("\n") + 1

    def _row_at(self, point: QPoint) -> int:
        return max(bisect_right(self._first_blocks, self.cursorForPosition(point).blockNumber()) - 1, 0)

    def _selection(self, mark: Mark, style: QTextCharFormat) -> QTextEdit.ExtraSelection:
        selection = QTextEdit.ExtraSelection()
        selection.cursor, selection.format = self._cursor_over(mark), style
        return selection

    def _cursor_over(self, mark: Mark) -> QTextCursor:
        row = self._rows[mark.message_id]
        text = self.messages[row].text
        start = self.document().findBlockByNumber(self._first_blocks[row] + 1).position()
        cursor = QTextCursor(self.document())
        cursor.setPosition(start + utf16_length(text[: mark.start]))
        cursor.setPosition(start + utf16_length(text[: mark.end]), QTextCursor.MoveMode.KeepAnchor)
        return cursor


def _draw_elided(painter: QPainter, line: QRect, text: str) -> QRect:
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, line.width() - 8)
    painter.drawText(line, _MIDDLE, text)
    return QRect(line.left(), line.top(), painter.fontMetrics().horizontalAdvance(text), line.height())


def _mark_style(*, is_focused: bool, has_fired: bool) -> QTextCharFormat:
    """A key that did not fire differs in more than its colour."""
    style = QTextCharFormat()
    if is_focused:
        style.setBackground(color("accent" if has_fired else "muted"))
        style.setForeground(color("on_accent"))
    else:
        style.setBackground(color("mark") if has_fired else faded("muted", 0.2))
    if not has_fired:
        style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DashUnderline)
        style.setUnderlineColor(color("on_accent" if is_focused else "text"))
    return style
