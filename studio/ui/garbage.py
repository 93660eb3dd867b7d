"""Collects reference cycles on the main thread only.

Left to itself, Python collects on whichever thread happens to allocate, and a widget that is destroyed on
another thread takes the process down.
"""

import gc

from PySide6.QtCore import QObject, QTimer

_TICK_MS = 1000
_TICKS_PER_FULL_COLLECTION = 300


class GarbageCollector(QTimer):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._ticks = 0
        gc.disable()
        self.timeout.connect(self._collect)
        self.start(_TICK_MS)

    def _collect(self) -> None:
        self._ticks += 1
        gc.collect(1 if self._ticks % _TICKS_PER_FULL_COLLECTION else 2)
