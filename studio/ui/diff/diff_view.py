"""Changes as one would mark them on paper: deletions struck through, insertions underlined."""

from collections.abc import Sequence

from PySide6.QtGui import QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextBrowser

from studio.ui.theme.theme import color, small_font
from studio.ui.theme.zoom import TextZoom
from studio.workflows.merge.text_diff import DiffMark, FieldChange, Run, word_diff

_LONGEST_UNCHANGED = 4000
_CONTEXT = 600


class DiffView(QTextBrowser):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setTabChangesFocus(True)
        self.setUndoRedoEnabled(False)
        TextZoom(self)
        self.document().setDocumentMargin(12)

    def show_changes(self, changes: Sequence[FieldChange]) -> None:
        self.clear()
        cursor, spaced = QTextCursor(self.document()), QTextBlockFormat()
        spaced.setTopMargin(12)
        looks = {mark: _look(mark) for mark in DiffMark}
        cursor.beginEditBlock()
        for change in (each for each in changes if each.before or each.after):
            if not cursor.atStart():
                cursor.insertBlock(spaced)
            cursor.insertText(change.label, _caption())
            cursor.insertBlock(QTextBlockFormat())
            for mark, text in _runs(change):
                cursor.insertText(_shown(mark, text), looks[mark])
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)


def _runs(change: FieldChange) -> list[Run]:
    if change.before == change.after:
        return [(DiffMark.SAME, change.after)]
    if change.is_prose:
        return word_diff(change.before, change.after)
    arrow = "  →  " if change.before and change.after else ""
    return [(DiffMark.DELETED, change.before), (DiffMark.SAME, arrow), (DiffMark.INSERTED, change.after)]


def _shown(mark: DiffMark, text: str) -> str:
    if mark is not DiffMark.SAME:
        return text.replace("\r", "").replace("\n", "¶\n") if text.isspace() else text
    return f"{text[:_CONTEXT]}\n[…]\n{text[-_CONTEXT:]}" if len(text) > _LONGEST_UNCHANGED else text


def _look(mark: DiffMark) -> QTextCharFormat:
    look = QTextCharFormat()
    if mark is not DiffMark.SAME:
        role = "danger" if mark is DiffMark.DELETED else "good"
        look.setFontStrikeOut(mark is DiffMark.DELETED)
        look.setFontUnderline(mark is DiffMark.INSERTED)
        look.setForeground(color(role))
        look.setBackground(color(f"{role}_soft"))
    return look


def _caption() -> QTextCharFormat:
    look = QTextCharFormat()
    look.setFont(small_font(bold=True))
    look.setForeground(color("muted"))
    return look
