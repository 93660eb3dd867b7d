"""Where a book or card is published, and whether it has changed since."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QWidget

from studio.ui.core.session import Session
from studio.ui.files.exports import Exports, ExportState
from studio.ui.theme.icons import icon
from studio.ui.theme.shortcuts import native
from studio.ui.tree.view import LoreTree
from studio.ui.widgets.basics import STRETCH, ElidedLabel, button, delay, link_button, row, tooltip
from studio.ui.widgets.empty_state import IconBadge
from studio.ui.widgets.menus import add_action, live_menu, menu_text


class ExportRow(QWidget):
    def __init__(self, exports: Exports) -> None:
        super().__init__()
        self._exports = exports
        self._subject_id = ""
        self._badge = IconBadge("file")
        self.state = ElidedLabel()
        self.publish = button("Publish", lambda: exports.publish(self._subject_id), "arrow-clockwise")
        self.targets_menu = live_menu(self, self._list_targets)
        self.targets = button("Places", self.targets_menu)
        self.export = button("Export…", lambda: exports.ask(self._subject_id), "export")
        self.setLayout(
            row(self._badge, self.state, 6, self.publish, self.targets, self.export, STRETCH, spacing=6)
        )

    def show_subject(self, subject_id: str) -> None:
        self._subject_id = subject_id
        state = self._exports.state_of(subject_id)
        self.publish.setVisible(state is not None)
        self.targets.setVisible(state is not None)
        self.state.setText(state.sentence if state else "Not exported yet")
        self.state.setToolTip(tooltip("\n".join(map(self._exports.name_of, state.targets))) if state else "")
        self._badge.show_icon(*_symbol(state))

    def _list_targets(self, menu: QMenu) -> None:
        if state := self._exports.state_of(self._subject_id):
            for link in state.targets:
                name = self.fontMetrics().elidedText(
                    self._exports.name_of(link), Qt.TextElideMode.ElideMiddle, 440
                )
                target = QMenu(menu_text(name), menu)
                target.setIcon(icon(*_symbol(ExportState([link], [link] * (link in state.stale)))))
                menu.addMenu(target)
                add_action(target, "Export only this one", partial(self._exports.repeat, link), "export")
                add_action(target, "Stop publishing here", partial(self._exports.forget, link), "x")


class ExportHint(QWidget):
    """Says beside the tabs whether the selected book has changed since it was exported."""

    def __init__(self, session: Session, tree: LoreTree, exports: Exports) -> None:
        super().__init__()
        self._tree, self._exports = tree, exports
        self.button = link_button("", lambda: exports.publish(tree.book_or_card_id() or ""), "status")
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
            lines = (f"Publish ({native('Ctrl+E')})", *map(self._exports.name_of, state.targets))
            self.button.setToolTip(tooltip("\n".join(lines)))


def _symbol(state: ExportState | None) -> tuple[str, str]:
    if state is None:
        return "file-dotted", "muted"
    return ("warning-circle", "warning") if state.stale else ("check-circle", "good")
