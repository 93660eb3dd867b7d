"""Where a book or card was last exported, and whether it has changed since."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from studio.ui.core.session import Session
from studio.ui.files.exports import Exports, ExportState
from studio.ui.theme.icons import icon
from studio.ui.theme.shortcuts import native
from studio.ui.tree.view import LoreTree
from studio.ui.widgets.basics import STRETCH, ElidedLabel, button, delay, link_button, row, tooltip
from studio.ui.widgets.empty_state import IconBadge
from studio.ui.widgets.menus import menu_text


class ExportRow(QWidget):
    def __init__(self, exports: Exports) -> None:
        super().__init__()
        self._exports = exports
        self._subject_id = ""
        self._badge = IconBadge("file")
        self.state = ElidedLabel()
        self.again = button("Export again", lambda: exports.repeat(self._subject_id), "arrow-clockwise")
        self.export = button("Export…", lambda: exports.ask(self._subject_id), "export")
        self.setLayout(row(self._badge, self.state, 6, self.again, self.export, STRETCH, spacing=6))

    def show_subject(self, subject_id: str) -> None:
        self._subject_id = subject_id
        state = self._exports.state_of(subject_id)
        self.again.setVisible(state is not None)
        self.state.setText(state.sentence if state else "Not exported yet")
        self.state.setToolTip(tooltip(state.link.path) if state else "")
        self._badge.show_icon(*_symbol(state))


class ExportHint(QWidget):
    """Says beside the tabs whether the selected book has changed since it was exported."""

    def __init__(self, session: Session, tree: LoreTree, exports: Exports) -> None:
        super().__init__()
        self._tree, self._exports = tree, exports
        self.button = link_button("", lambda: exports.repeat(tree.book_or_card_id() or ""), "status")
        self.button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setLayout(row(self.button))
        timer = delay(self, 100, self._refresh)
        for signal in (session.changed, tree.picked):
            signal.connect(lambda: timer.start())
        session.closing.connect(timer.stop)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        subject_id = self._tree.book_or_card_id() if self.isVisible() else None
        state = self._exports.state_of(subject_id) if subject_id else None
        self.button.setVisible(state is not None)
        if state:
            self.button.setText(menu_text(state.sentence))
            self.button.setIcon(icon(*_symbol(state)))
            self.button.setToolTip(tooltip(f"Export again ({native('Ctrl+E')})\n{state.link.path}"))


def _symbol(state: ExportState | None) -> tuple[str, str]:
    if state is None:
        return "file-dotted", "muted"
    return ("warning-circle", "warning") if state.is_stale else ("check-circle", "good")
