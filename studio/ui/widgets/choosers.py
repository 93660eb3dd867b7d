"""Drop-down lists and number boxes that let the wheel scroll the form they are in."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QStyledItemDelegate

from studio.ui.widgets.text import belongs_to_window

MIXED_LABEL = "Mixed"


class Chooser(QComboBox):
    chosen = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self._options: list[tuple[object, str]] = []
        self.setAccessibleName(name)
        self.setItemDelegate(QStyledItemDelegate(self))  # the default one ignores the style sheet
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setMaxVisibleItems(20)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.activated.connect(lambda row: self.chosen.emit(self._options[row][0]))

    def offer(self, options: Iterable[tuple[object, str]], current: object) -> None:
        wanted = list(options)
        if wanted != self._options:
            self._options = wanted
            self.clear()
            self.addItems([" ".join(text.split()) for _, text in wanted])
        self.setCurrentIndex(next((row for row, (value, _) in enumerate(wanted) if value == current), -1))

    def value(self) -> object:
        return self._options[self.currentIndex()][0] if self.currentIndex() >= 0 else None

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 28, 520))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class NumberBox(QDoubleSpinBox):
    """It has `decimals`, unless a file gave more. With `none_label`, one below the least is None."""

    edited = Signal(object)

    def __init__(self, name: str, limits: tuple[int, int], none_label: str = "", decimals: int = 0) -> None:
        super().__init__()
        self._limits, self._decimals = limits, decimals
        self._is_mixed = self._typed_over = False
        self._optional = bool(none_label)
        self.setAccessibleName(name)
        self.setSpecialValueText(none_label)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumWidth(72)
        self.setSingleStep(10**-decimals)
        self.show_number(None if none_label else limits[0])
        self.lineEdit().textEdited.connect(self._note_typing)
        self.editingFinished.connect(self._finish_typing)
        self.valueChanged.connect(lambda: self._send())

    def number(self) -> float | None:
        value = self.value()
        if self._optional and value == self.minimum():
            return None
        return int(value) if value.is_integer() else value

    def show_number(self, number: float | None) -> None:
        if number == self.number() and self.hasFocus() and not self._is_mixed:
            return
        self._is_mixed = False
        self.lineEdit().setPlaceholderText("")
        low, high = self._limits
        shown = low if number is None else max(-1e15, min(number, 1e15))
        with QSignalBlocker(self):
            self.setDecimals(self._decimals if shown == round(shown, self._decimals) else 3)
            self.setRange(min(low, shown) - self._optional, max(high, shown))
            self.setValue(self.minimum() if number is None else shown)

    def show_mixed(self) -> None:
        """Leaves the box blank until a number is typed."""
        self.show_number(self._limits[1])
        self._is_mixed = True
        self.lineEdit().setPlaceholderText(MIXED_LABEL)
        self.lineEdit().clear()

    def textFromValue(self, value: float) -> str:
        return "" if self._is_mixed else super().textFromValue(value)

    def stepBy(self, steps: int) -> None:
        if not self._is_mixed:
            super().stepBy(steps)

    def _finish_typing(self) -> None:
        """What is typed over a blank counts even if it is the number that the box held all along."""
        if self._is_mixed and self._typed_over:
            self._send()
        self._typed_over = False

    def _send(self) -> None:
        self._typed_over = False
        self.edited.emit(self.number())

    def _note_typing(self) -> None:
        self._typed_over = self.hasAcceptableInput()

    def event(self, event: QEvent) -> bool:
        return False if belongs_to_window(event) else super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
