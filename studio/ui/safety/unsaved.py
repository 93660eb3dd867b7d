"""The bar that tells of edits that are not on disk."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame

from studio.ui.core.session import Session
from studio.ui.widgets.basics import label, link_button, restyle, row
from studio.ui.widgets.empty_state import IconBadge

_RETRY_MS = 5000


class UnsavedBar(QFrame):
    copy_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.text = label(wrap=True)
        self.retries = QTimer(self, interval=_RETRY_MS)
        self.retries.timeout.connect(session.retry)
        parts = (
            IconBadge("warning-octagon", 18, "danger"),
            self.text,
            link_button("Try again", session.retry),
            link_button("Save a copy…", self.copy_wanted.emit),
        )
        self.setLayout(row(*parts, margins=(14, 4, 8, 4), grow=self.text))
        restyle(self, "look", "error")
        self.hide()
        session.closing.connect(self.retries.stop)
        session.saved_changed.connect(self._refresh)

    def _refresh(self) -> None:
        cause = self._session.project.unsaved.cause
        self.text.setText(f"Not saved. {cause} Your edits are kept in this window until they can be saved.")
        self.setVisible(not self._session.is_saved)
        if self._session.is_saved:
            self.retries.stop()
        else:
            self.retries.start()
