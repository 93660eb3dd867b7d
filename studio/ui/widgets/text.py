"""Text boxes that give back exactly what they hold, and leave undo to the project."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QKeyCombination, QMimeData, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QTextEdit

from studio.common.addresses import server_of
from studio.ui.theme.direction import align_by_direction
from studio.ui.theme.icons import icon
from studio.ui.theme.zoom import TextZoom

# On X11 a line edit would take these for "end of line", "delete" and the like.
_EMACS_KEYS = [
    QKeyCombination(Qt.KeyboardModifier.ControlModifier, key)
    for key in (Qt.Key.Key_E, Qt.Key.Key_D, Qt.Key.Key_K)
]


def utf16_length(text: str) -> int:
    """Qt's positions count these units; Python's count code points."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def qt_positions(text: str, offsets: Iterable[int]) -> dict[int, int]:
    """Maps code points to Qt's positions, which count UTF-16 units, and CRLF as one."""
    positions, last, position = {}, 0, 0
    for offset in sorted(set(offsets)):
        position += utf16_length(text[last:offset]) - text.count("\r\n", last, offset + 1)
        positions[offset], last = position, offset
    return positions


def belongs_to_window(event: QEvent) -> bool:
    """Tells whether Qt is asking a text box if it wants a key that the window's menus should have."""
    keys = (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)
    return (
        event.type() == QEvent.Type.ShortcutOverride
        and isinstance(event, QKeyEvent)
        and (any(event.matches(key) for key in keys) or event.keyCombination() in _EMACS_KEYS)
    )


class LineBox(QLineEdit):
    def __init__(self, name: str, placeholder: str = "", look: str = "") -> None:
        super().__init__(placeholderText=placeholder, maxLength=2**24)
        self.setAccessibleName(name)
        self.setProperty("look", look)
        self.setAcceptDrops(False)  # dropped files go on to the window

    def show_text(self, text: str) -> None:
        if text != self.text():
            self.setText(text)
            if not self.hasFocus():
                self.setCursorPosition(0)

    def event(self, event: QEvent) -> bool:
        return False if belongs_to_window(event) else super().event(event)


def search_box(name: str, placeholder: str = "") -> LineBox:
    box = LineBox(name, placeholder or name)
    box.setClearButtonEnabled(True)
    box.addAction(icon("magnifying-glass"), QLineEdit.ActionPosition.LeadingPosition)
    return box


class TextBox(QPlainTextEdit):
    edited = Signal(str)
    replaced = Signal()  # by `show_text`

    def __init__(self, name: str, placeholder: str = "", *, own_undo: bool = False) -> None:
        super().__init__()
        self._line_ending = "\n"
        self._text = self._raw = ""
        self._showing = False
        self._marks: dict[str, list[QTextEdit.ExtraSelection]] = {}
        self.setAccessibleName(name)
        self.setPlaceholderText(placeholder)
        self.setUndoRedoEnabled(own_undo)
        self.setTabChangesFocus(True)
        TextZoom(self)
        align_by_direction(self)
        self.document().setDocumentMargin(8)
        self.textChanged.connect(self._report)

    def text(self) -> str:
        return self._text

    def select(self, start: int, end: int) -> None:
        """Selects a span, given in code points of `text()`."""
        cursor = self.textCursor()
        for offset, mode in ((start, cursor.MoveMode.MoveAnchor), (end, cursor.MoveMode.KeepAnchor)):
            cursor.setPosition(utf16_length(self._text[:offset].replace("\r\n", "\n")), mode)
        self.setTextCursor(cursor)
        self.setFocus()

    def cursor_offset(self) -> int:
        """Returns the cursor's position in code points of `text()`."""
        cursor = self.textCursor()
        cursor.setPosition(0, QTextCursor.MoveMode.KeepAnchor)
        return len(cursor.selectedText().replace("\u2029", self._line_ending))

    def show_text(self, text: str) -> None:
        """Puts the cursor where the texts differ, which after an undo is where the change was."""
        if text == self._text:
            return
        same_end = 0
        for old, new in zip(reversed(self._text), reversed(text), strict=False):
            if old != new:
                break
            same_end += 1
        scrolled = self.verticalScrollBar().value()
        self._text = text
        self._line_ending = "\r\n" if 0 < text.count("\r\n") == text.count("\n") else "\n"
        self._showing = True
        self.setPlainText(text)
        self._showing = False
        self._raw = self.document().toRawText()
        if self.hasFocus():
            cursor = QTextCursor(self.document())
            cursor.setPosition(utf16_length(text[: len(text) - same_end].replace("\r\n", "\n")))
            self.verticalScrollBar().setValue(scrolled)
            self.setTextCursor(cursor)
        self.replaced.emit()

    def cursor_over(self, start: int, end: int) -> QTextCursor:
        """Returns a span, given in Qt's positions, that moves with the text."""
        cursor = QTextCursor(self.document())
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        cursor.setKeepPositionOnInsert(True)  # or what is typed next would join it
        return cursor

    def show_marks(self, layer: str, marks: Iterable[tuple[QTextCursor, QTextCharFormat]]) -> None:
        """Replaces the marks of one layer. They are drawn over the text, and are no part of it."""
        self._marks[layer] = []
        for cursor, style in marks:
            self._marks[layer].append(selection := QTextEdit.ExtraSelection())
            selection.cursor, selection.format = cursor, style
        self.setExtraSelections(
            [each for name in sorted(self._marks, reverse=True) for each in self._marks[name]]
        )

    def marked(self, layer: str) -> list[str]:
        return [each.cursor.selectedText() for each in self._marks.get(layer, ())]

    def event(self, event: QEvent) -> bool:
        return False if belongs_to_window(event) and not self._can_serve(event) else super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.InsertLineSeparator) and not self.isReadOnly():
            self.insertPlainText("\n")  # Qt would insert U+2028, which no host reads as a line break
        else:
            super().keyPressEvent(event)

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return source.hasText() and not any(url.isLocalFile() for url in source.urls())

    def _can_serve(self, event: QEvent) -> bool:
        """With no typing of its own to undo or redo, the keys are the project's."""
        assert isinstance(event, QKeyEvent)
        if event.matches(QKeySequence.StandardKey.Undo):
            return self.document().isUndoAvailable()
        return event.matches(QKeySequence.StandardKey.Redo) and self.document().isRedoAvailable()

    def _report(self) -> None:
        if self._showing:
            return
        # toPlainText() would turn no-break spaces into ordinary ones.
        raw = self.document().toRawText()
        if raw != self._raw:  # formatting alone is reported as a change too
            self._raw = raw
            self._text = raw.replace("\u2029", self._line_ending)
            self.edited.emit(self._text)


class ShortTextBox(TextBox):
    """It asks for two lines, and takes more if a form has room."""

    def sizeHint(self) -> QSize:
        return QSize(120, self.fontMetrics().lineSpacing() * 2 + 24)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


class SecretBox(LineBox):
    """The box is emptied when the address comes to name another server."""

    def __init__(self, name: str, address: QLineEdit, placeholder: str = "") -> None:
        super().__init__(name, placeholder)
        self.setEchoMode(QLineEdit.EchoMode.Password)
        self._server = server_of(address.text())
        address.textChanged.connect(self._note_address)

    def _note_address(self, address: str) -> None:
        if server_of(address) != self._server:
            self._server = server_of(address)
            self.setText("")  # unlike clear(), this cannot be undone
