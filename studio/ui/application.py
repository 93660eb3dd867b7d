"""The application object, and its collection of garbage."""

import gc
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication


class Application(QApplication):
    file_opened = Signal(object)  # macOS hands over a double-clicked file this way, not as an argument

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_opened.emit(Path(event.file()))
            return True
        return super().event(event)


_TICK_MS = 1000
_TICKS_PER_FULL_COLLECTION = 300


class GarbageCollector(QTimer):
    """Collects on the main thread only: a widget that is destroyed on another takes the process down."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._ticks = 0
        gc.disable()
        self.timeout.connect(self._collect)
        self.start(_TICK_MS)

    def _collect(self) -> None:
        self._ticks += 1
        gc.collect(1 if self._ticks % _TICKS_PER_FULL_COLLECTION else 2)
