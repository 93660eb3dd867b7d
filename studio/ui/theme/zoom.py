"""The size of the text that is read and written at length. It is one size, remembered for all projects."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QWidget

from studio.ui import settings
from studio.ui.theme.theme import scaled_font

_PERCENTS = (80, 90, 100, 110, 125, 150, 175, 200, 250)
_READING_SCALE = 1.1
_SETTING = "zoom"
_NOTCH = 120  # of a mouse wheel; a touchpad sends parts of one


class ZoomingView(QWidget):
    """While one is on show, the View menu zooms it in place of the text."""

    def zoom(self, steps: int) -> None:
        """Zooms by that many steps, or back to the usual size for 0."""
        raise NotImplementedError


class TextZoom(QObject):
    """Keeps a view's text at the chosen size, and lets Ctrl and the wheel choose another."""

    def __init__(self, view: QAbstractScrollArea) -> None:
        super().__init__(view)
        self._view, self._turned = view, 0
        view.viewport().installEventFilter(self)
        self.show_size(text_percent())

    def show_size(self, percent: int) -> None:
        for each in (self._view, self._view.viewport()):  # a placeholder is drawn in the latter's font
            each.setFont(scaled_font(_READING_SCALE * percent / 100))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QWheelEvent) and event.modifiers() & Qt.KeyboardModifier.ControlModifier):
            return False
        self._turned += event.angleDelta().y()
        if steps := int(self._turned / _NOTCH):
            self._turned -= steps * _NOTCH
            _zoom_text(steps)
        return True


def text_percent() -> int:
    stored = settings.text(_SETTING)
    return next((each for each in _PERCENTS if str(each) == stored), 100)


def zoom(window: QWidget, steps: int) -> None:
    """Zooms the visible map or else the text by that many steps, or back to the usual size for 0."""
    if view := next((each for each in window.findChildren(ZoomingView) if each.isVisible()), None):
        view.zoom(steps)
    else:
        _zoom_text(steps)


def _zoom_text(steps: int) -> None:
    at = min(max(_PERCENTS.index(text_percent()) + steps, 0), len(_PERCENTS) - 1)
    percent = _PERCENTS[at] if steps else 100
    settings.store(_SETTING, percent)
    for window in QApplication.topLevelWidgets():
        for each in window.findChildren(TextZoom):
            each.show_size(percent)
