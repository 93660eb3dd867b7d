"""Completes a macro's name as it is typed."""

import re
from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, QStringListModel, Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QCompleter, QListView

from studio.ui.widgets.basics import key_pressed
from studio.ui.widgets.text import TextBox

MacroNames = Callable[[], Sequence[str]]

_BEGUN = re.compile(r"\{\{(\w{0,40})$")
_REST = re.compile(r"[A-Za-z]*(?=\}\}|::)")  # of a name that is being changed
_ACCEPTING = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab)


class MacroCompleter(QObject):
    """Up and Down choose, Enter or Tab accepts, and Escape closes the list."""

    def __init__(self, box: TextBox, names: MacroNames) -> None:
        super().__init__(box)
        self._box, self._names = box, names
        self._model = QStringListModel(self)
        self._completer = QCompleter(self._model, self)
        self._completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self._completer.setMaxVisibleItems(9)
        self._completer.activated.connect(self._insert)
        self.list: QListView | None = None  # made when it is first needed
        box.edited.connect(self._offer)
        box.cursorPositionChanged.connect(self._follow_cursor)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The completer would give these keys to the text box first."""
        key = key_pressed(event)
        if self.list is None or key not in (*_ACCEPTING, Qt.Key.Key_Escape):
            return False
        self.list.hide()
        if key in _ACCEPTING and self.list.currentIndex().isValid():
            self._insert(self.list.currentIndex().data())
        return True

    def _typed(self) -> str | None:
        cursor = self._box.textCursor()
        cursor.clearSelection()
        cursor.movePosition(QTextCursor.MoveOperation.StartOfBlock, QTextCursor.MoveMode.KeepAnchor)
        begun = _BEGUN.search(cursor.selectedText()[-50:])
        return begun[1] if begun else None

    def _follow_cursor(self) -> None:
        if self.list and self.list.isVisible():
            self._offer()

    def _offer(self) -> None:
        if (typed := self._typed()) is None or not self._box.hasFocus():
            if self.list:
                self.list.hide()
            return
        popup = self.list = self.list or self._make_list()
        if (names := sorted(self._names(), key=str.lower)) != self._model.stringList():
            self._model.setStringList(names)
        self._completer.setCompletionPrefix(typed)
        place = self._box.cursorRect()
        place.translate(-self._box.fontMetrics().horizontalAdvance(typed) - 8, 4)
        place.setWidth(popup.fontMetrics().horizontalAdvance(max(names, key=len, default="")) + 40)
        self._completer.complete(place)  # which hides the list if nothing matches
        popup.setCurrentIndex(self._completer.completionModel().index(0, 0))

    def _make_list(self) -> QListView:
        popup = QListView(uniformItemSizes=True)
        popup.setAccessibleName("Macros")
        popup.setProperty("look", "floating")
        popup.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        delegate = popup.itemDelegate()
        self._completer.setWidget(self._box)
        self._completer.setPopup(popup)
        popup.setItemDelegate(delegate)  # the completer's own ignores the style sheet
        popup.installEventFilter(self)
        return popup

    def _insert(self, name: str) -> None:
        typed, cursor = self._typed() or "", self._box.textCursor()
        ahead = QTextCursor(cursor)
        ahead.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
        rest, here = _REST.match(ahead.selectedText()), cursor.position()
        cursor.setPosition(here - len(typed))
        cursor.setPosition(here + (rest.end() if rest else 0), QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(name.rstrip(": ") if rest else f"{name}}}}}")
        if not rest and name.endswith((":", " ")):  # its arguments come next
            cursor.setPosition(cursor.position() - 2)
        self._box.setTextCursor(cursor)
        if self.list:
            self.list.hide()
