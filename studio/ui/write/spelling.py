"""Wavy lines under a text box's misspelled words, and the menus that deal with them."""

from bisect import bisect_left
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint
from PySide6.QtGui import QContextMenuEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QMenu, QWidget

from studio.ui.core.latest_job import LatestJob
from studio.ui.live.spelling import AUTOMATIC, OFF, Spelling
from studio.ui.theme.theme import color
from studio.ui.widgets.basics import delay, label
from studio.ui.widgets.dialogs import Dialog, answer_of
from studio.ui.widgets.menus import action, add_action, live_menu, menu_text, popup_menu
from studio.ui.widgets.text import TextBox, qt_positions
from studio.workflows.write.dictionary import LANGUAGES
from studio.workflows.write.spelling import own_words, set_own_words

_PAUSE_MS = 400
_MOST_MARKED = 400  # from the top of the view down; Qt moves each mark at each keystroke


class SpellCheck(QObject):
    def __init__(self, box: TextBox, spelling: Spelling) -> None:
        super().__init__(box)
        self._box, self._spelling = box, spelling
        self._is_wanted = True
        self._spans: list[tuple[int, int]] = []  # in Qt's positions
        self._marks: list[QTextCursor] = []
        self._typing_at = -1
        self.job = LatestJob(
            self, spelling.session, self._find, self._show, delay_ms=_PAUSE_MS, while_visible=box
        )
        self._redraw = delay(self, 50, self._draw)
        box.edited.connect(self._note_typing)
        box.replaced.connect(self._start_over)
        box.cursorPositionChanged.connect(self._note_cursor)
        box.verticalScrollBar().valueChanged.connect(self._note_scrolling)
        spelling.changed.connect(self.job.restart)
        box.installEventFilter(self)
        box.viewport().installEventFilter(self)

    def set_wanted(self, is_wanted: bool) -> None:
        if is_wanted != self._is_wanted:
            self._is_wanted = is_wanted
            self._start_over()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.PaletteChange:
            self._redraw.start()
        if not isinstance(event, QContextMenuEvent):
            return False
        point = self._box.viewport().mapFromGlobal(event.globalPos())
        is_by_key = event.reason() == QContextMenuEvent.Reason.Keyboard
        cursor = self._box.textCursor() if is_by_key else self._box.cursorForPosition(point)
        self._menu_at(cursor.position()).popup(event.globalPos())
        return True

    async def _find(self) -> list[tuple[int, int]]:
        return await self._spelling.misspelled(self._box.text() if self._is_wanted else "")

    def _show(self, spans: list[tuple[int, int]]) -> None:
        positions = qt_positions(self._box.text(), (at for span in spans for at in span))
        self._spans = [(positions[start], positions[end]) for start, end in spans]
        self._draw()

    def _draw(self) -> None:
        if self.job.is_current:  # otherwise the spans are old, and the marks have moved with the text
            top = self._box.cursorForPosition(QPoint()).position()
            first = max(min(bisect_left(self._spans, (top, 0)) - 20, len(self._spans) - _MOST_MARKED), 0)
            self._marks = [self._box.cursor_over(*span) for span in self._spans[first : first + _MOST_MARKED]]
        style = QTextCharFormat()
        style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        style.setUnderlineColor(color("danger"))
        style.setBackground(color("danger_soft"))  # a small wave alone looks like a key's dotted line
        finished = [each for each in self._marks if each.selectionEnd() != self._typing_at]
        self._box.show_marks("spelling", [(each, style) for each in finished])

    def _start_over(self) -> None:
        self._marks, self._typing_at = [], -1
        self._box.show_marks("spelling", [])
        self.job.restart()

    def _note_typing(self) -> None:
        self._typing_at = self._box.textCursor().position()
        self.job.restart()

    def _note_cursor(self) -> None:
        if self._typing_at >= 0 and self.job.is_current:
            self._typing_at = -1
            self._redraw.start()

    def _note_scrolling(self) -> None:
        if len(self._spans) > _MOST_MARKED:
            self._redraw.start()

    def _menu_at(self, position: int) -> QMenu:
        menu, spelling = popup_menu(self._box), self._spelling
        under = (each for each in self._marks if each.selectionStart() <= position <= each.selectionEnd())
        if (mark := next(under, None)) and (word := mark.selectedText()):
            waiting = menu.addAction("Looking for corrections…")
            waiting.setEnabled(False)

            async def offer() -> None:
                found = await spelling.corrections(word)
                for each in found:
                    menu.insertAction(
                        waiting, action(menu, menu_text(each), partial(self._correct, mark, each))
                    )
                waiting.setText("No corrections")
                waiting.setVisible(not found)

            task = spelling.session.tasks.start(offer())
            menu.aboutToHide.connect(task.cancel)
            menu.addSeparator()
            add_action(menu, "Add to this project’s words", partial(spelling.add_word, word), "plus")
            menu.addSeparator()
        usual = self._box.createStandardContextMenu()
        menu.destroyed.connect(usual.deleteLater)
        menu.addActions(usual.actions())
        menu.addSeparator()
        menu.addMenu(live_menu(menu, partial(fill_spelling_menu, spelling, self._box), "Spelling"))
        return menu

    def _correct(self, mark: QTextCursor, word: str) -> None:
        self._marks = [each for each in self._marks if each is not mark]
        QTextCursor(mark).insertText(word)
        self._draw()


def fill_spelling_menu(spelling: Spelling, parent: QWidget, menu: QMenu) -> None:
    automatic = "Find the language from the text"
    if spelling.choice == AUTOMATIC and spelling.language:
        automatic += f" ({LANGUAGES.get(spelling.language, 'no dictionary')})"
    for choices in ({AUTOMATIC: automatic, OFF: "Do not check spelling"}, LANGUAGES):
        for code, name in choices.items():
            add_action(menu, name, partial(spelling.choose, code), checked=code == spelling.choice)
        menu.addSeparator()
    add_action(
        menu, "This project’s words…", lambda: spelling.session.tasks.start(_edit_words(spelling, parent))
    )


async def _edit_words(spelling: Spelling, parent: QWidget) -> None:
    dialog = Dialog(parent.window(), "This project’s words", 420)
    box = TextBox("Words", own_undo=True)
    box.show_text("\n".join(own_words(spelling.session.library)))
    dialog.add_accept("Save")
    advice = label(
        "Write one word on each line. Names, titles and keys are known already.", "help", wrap=True
    )
    dialog.fill(advice, box, grow=box)
    if await answer_of(dialog):
        spelling.session.apply(set_own_words(box.text().split(), "change the project’s words"))
