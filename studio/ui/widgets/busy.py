"""Says why the window stands still, for work that only its own thread can do."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget

from studio.ui.widgets.basics import frame, label, row
from studio.ui.widgets.empty_state import IconBadge


@contextmanager
def busy(near: QWidget, sentence: str, *, is_slow: bool) -> Iterator[None]:
    if not is_slow:
        yield
        return
    window = QApplication.activeModalWidget() or near.window()
    parts = (IconBadge("hourglass", 22, "accent"), label(sentence, "strong"))
    notice = frame(row(*parts, spacing=10, margins=(20, 16, 24, 16)), "busy")
    notice.setParent(window)
    notice.adjustSize()
    notice.move(window.rect().center() - notice.rect().center())
    notice.show()
    QApplication.setOverrideCursor(Qt.CursorShape.WaitCursor)
    notice.repaint()  # no event is handled until the work is over
    try:
        yield
    finally:
        QApplication.restoreOverrideCursor()
        notice.hide()
        notice.deleteLater()
