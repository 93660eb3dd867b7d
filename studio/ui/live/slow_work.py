"""Tells when background work has taken long enough to be mentioned."""

from PySide6.QtCore import QObject, Signal

from studio.ui.widgets.basics import delay

_MILLISECONDS = 500


class SlowWorkTimer(QObject):
    ran_out = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.is_out = False
        self._timer = delay(self, _MILLISECONDS, self._run_out)

    def begin(self) -> None:
        """Each beginning starts the wait anew, since steady typing is not slowness."""
        self._timer.start()

    def end(self) -> None:
        self._timer.stop()
        self.is_out = False

    def _run_out(self) -> None:
        self.is_out = True
        self.ran_out.emit()
