"""A button that asks the model, and cancels for as long as that takes."""

from collections.abc import Awaitable, Callable

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.widgets.basics import button, row


class AskButton(QWidget):
    failed = Signal(str)

    def __init__(
        self, session: Session, text: str, work: Callable[[], Awaitable[None]], icon_name: str = "sparkle"
    ) -> None:
        super().__init__()
        self._session, self._text = session, text
        self._job = LatestJob(self, session, work, fail=self.failed.emit)
        for signal in (self._job.stopped, self._job.finished):
            signal.connect(self._show_state)
        self.button = button(text, self.toggle, icon_name)
        self.progress = QProgressBar(textVisible=False, maximum=0)
        self.progress.setAccessibleName("Waiting for the model")
        self.progress.setFixedWidth(56)
        self.setLayout(row(self.progress, self.button))
        self.progress.hide()

    def toggle(self) -> None:
        (self._job.stop if self._job.is_running else self._job.restart)()
        self._show_state()

    def cancel(self) -> None:
        self._job.stop()

    def hideEvent(self, event: QHideEvent) -> None:
        """Cancels the request when its purpose leaves the view, but not when the window is minimised."""
        if not event.spontaneous():
            self.cancel()

    def _show_state(self) -> None:
        self.button.setText("Stop" if self._job.is_running else self._text)
        self.progress.setVisible(self._job.is_running)
