"""Other entries' keys in the text. They are drawn over it, and are no part of the document."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QHelpEvent, QMouseEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QToolTip

from studio.common.english import one_line
from studio.engine.link_rules import Mention
from studio.lore.entry import Entry
from studio.ui.core.session import Session
from studio.ui.theme.shortcuts import native
from studio.ui.theme.theme import color
from studio.ui.widgets.basics import tooltip
from studio.ui.widgets.menus import add_action, menu_text, popup_menu
from studio.ui.widgets.text import TextBox, qt_positions

FOLLOW_SHORTCUT = "Ctrl+G"
_MOST_UNDERLINED = 300
_MOST_LISTED = 12
_CONTROL = Qt.KeyboardModifier.ControlModifier
_WATCHED = (QEvent.Type.ToolTip, QEvent.Type.MouseMove, QEvent.Type.MouseButtonPress)


class _Underline(NamedTuple):
    cursor: QTextCursor  # moves with the text, until the next answer comes
    mentions: list[Mention]


class Underlines(QObject):
    def __init__(self, session: Session, box: TextBox) -> None:
        super().__init__(box)
        self.box, self._session = box, session
        self._underlines: list[_Underline] = []
        box.viewport().setMouseTracking(True)
        box.viewport().installEventFilter(self)

    def show_mentions(self, mentions: Sequence[Mention]) -> None:
        """Underlines the mentions, which must be of the text as it is now."""
        by_span: defaultdict[tuple[int, int], list[Mention]] = defaultdict(list)
        for mention in mentions:
            by_span[mention.start, mention.end].append(mention)
        spans = list(by_span)[:_MOST_UNDERLINED]
        positions = qt_positions(self.box.text(), (at for span in spans for at in span))
        self._underlines = [
            _Underline(self.box.cursor_over(positions[start], positions[end]), by_span[start, end])
            for start, end in spans
        ]
        self._draw()

    def follow_cursor(self) -> None:
        """Opens the entry whose key the cursor is in, or offers all of them if it is in none."""
        position = self.box.textCursor().position()
        near = [each for each in self._underlines if _start(each) <= position <= _end(each)]
        if self.box.isVisible() and self._underlines:
            self._follow(near or self._underlines, self.box.cursorRect().bottomLeft())
        else:
            self._session.announce("Open an entry whose text has an underlined key.", fleeting=True)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.PaletteChange:
            self._draw()
        if event.type() not in _WATCHED:
            return False
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), tooltip(self._hint(self._under(event.pos()))), self.box)
            return True
        assert isinstance(event, QMouseEvent)
        point = event.position().toPoint()
        aimed = self._under(point) if event.modifiers() & _CONTROL else []
        self.box.viewport().setCursor(
            Qt.CursorShape.PointingHandCursor if aimed else Qt.CursorShape.IBeamCursor
        )
        if aimed and event.button() == Qt.MouseButton.LeftButton:
            self._follow(aimed, point)
            return True
        return False

    def _draw(self) -> None:
        selections = []
        for cursor, mentions in self._underlines:
            fires = any(not each.obstacle for each in mentions)
            style = QTextCharFormat()
            kinds = QTextCharFormat.UnderlineStyle
            style.setUnderlineStyle(kinds.SingleUnderline if fires else kinds.DotLine)
            style.setUnderlineColor(color("accent" if fires else "muted"))
            selections.append((cursor, style))
        self.box.show_marks("keys", selections)

    def _under(self, point: QPoint) -> list[_Underline]:
        cursor = self.box.cursorForPosition(point)
        caret = self.box.cursorRect(cursor)
        if abs(point.x() - caret.x()) > caret.height() or not caret.top() <= point.y() <= caret.bottom():
            return []
        character = cursor.position() - (point.x() < caret.x())
        return [each for each in self._underlines if _start(each) <= character < _end(each)]

    def _targets(self, underlines: list[_Underline]) -> list[tuple[Entry, Mention]]:
        mentions = {mention.entry_id: mention for each in underlines for mention in each.mentions}
        entries = (self._session.library.find(Entry, entry_id) for entry_id in mentions)
        return [(entry, mentions[entry.id]) for entry in entries if entry]

    def _hint(self, underlines: list[_Underline]) -> str:
        lines = [
            f"A key of “{one_line(entry.label, 60)}”. {mention.obstacle or 'This text can fire it.'}"
            for entry, mention in self._targets(underlines)[:_MOST_LISTED]
        ]
        keys = native(FOLLOW_SHORTCUT)
        return "\n".join([*lines, f"{keys[:-1]}click or {keys} goes there."]) if lines else ""

    def _follow(self, underlines: list[_Underline], point: QPoint) -> None:
        entries = [entry for entry, _ in self._targets(underlines)]
        reveal = self._session.navigator.to_record.emit
        if len(entries) == 1:
            reveal(entries[0].id)
        elif entries:
            menu = popup_menu(self.box)
            for entry in entries[: _MOST_LISTED * 2]:
                add_action(menu, menu_text(entry.label), partial(reveal, entry.id))
            menu.popup(self.box.viewport().mapToGlobal(point))


def _start(underline: _Underline) -> int:
    return underline.cursor.selectionStart()


def _end(underline: _Underline) -> int:
    return underline.cursor.selectionEnd()
