"""A dialog with a list beside a preview."""

from PySide6.QtWidgets import QDialogButtonBox, QPushButton, QSplitter, QWidget

from studio.ui.widgets.basics import Handler, splitter
from studio.ui.widgets.dialogs import Dialog


class WideDialog(Dialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent, title, 720)
        window = parent.window()
        self.resize(min(1080, window.width() - 80), min(720, window.height() - 90))

    def add_button(self, text: str, clicked: Handler, *, aside: bool = False) -> QPushButton:
        roles = QDialogButtonBox.ButtonRole
        made = self.buttons.addButton(text, roles.ResetRole if aside else roles.ActionRole)
        made.setAutoDefault(False)
        made.clicked.connect(lambda: clicked())
        return made

    def add_close(self) -> None:
        self.buttons.addButton("Close", QDialogButtonBox.ButtonRole.RejectRole).setAutoDefault(False)


def side_by_side(listing: QWidget, preview: QWidget) -> QSplitter:
    panes = splitter("", (listing, 490, 1), (preview, 530, 1))
    panes.setProperty("look", "gap")
    panes.setHandleWidth(14)
    return panes
