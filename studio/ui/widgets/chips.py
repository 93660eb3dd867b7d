"""A list of keys, shown as chips, and the area that scrolls when they are many."""

from PySide6.QtCore import QEvent, QObject, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from studio.lore.keys import is_unfinished_regex, looks_like_regex, split_keys
from studio.ui.theme.direction import as_name
from studio.ui.theme.icons import draw_icon
from studio.ui.theme.theme import color
from studio.ui.widgets.basics import key_pressed, restyle, tooltip
from studio.ui.widgets.flow_layout import FlowLayout
from studio.ui.widgets.text import LineBox

_PADDING, _CROSS = 8, 20
_ARABIC_COMMA = "\u060c"
_SHARE_OF_WINDOW = 0.17


class Chip(QWidget):
    removed = Signal()
    opened = Signal()

    def __init__(self, key: str) -> None:
        super().__init__()
        self.key = key
        self._shown = " ".join(key.splitlines()) if key.strip() else "(blank)"
        self.setAccessibleName(key)
        self.setToolTip(tooltip(f"{key}\nDouble-click to edit."))

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance(self._shown) + _PADDING + _CROSS + 2, metrics.height() + 6)

    def cross_rect(self) -> QRect:
        return QRect(self.width() - _CROSS, 0, _CROSS, self.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        fill = (
            "good_soft"
            if looks_like_regex(self.key)
            else "accent_soft"
            if self.key.strip()
            else "warning_soft"
        )
        text_rect = self.rect().adjusted(_PADDING, 0, -_CROSS, 0)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(color(fill))
            painter.drawRoundedRect(self.rect(), 5, 5)
            painter.setPen(color("text"))
            text = self.fontMetrics().elidedText(self._shown, Qt.TextElideMode.ElideRight, text_rect.width())
            painter.drawText(text_rect, Qt.AlignmentFlag.AlignVCenter, as_name(text))
            draw_icon(painter, QRect(self.width() - 16, (self.height() - 10) // 2, 10, 10), "x-bold")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.cross_rect().contains(
            event.position().toPoint()
        ):
            self.removed.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.opened.emit()


class KeyChips(QFrame):
    """When live, a key counts from its first letter, so it is saved and simulated as it is typed."""

    edited = Signal(object)
    done = Signal()  # Enter, with nothing typed

    def __init__(self, name: str, placeholder: str = "Add a key", *, live: bool = True) -> None:
        super().__init__()
        self.is_live = live
        self.chips: list[Chip] = []
        self.box = LineBox(name, placeholder, "bare")
        self.box.setMinimumWidth(90)
        self._opened_key: str | None = None
        self._is_unreported = False
        self._flow = FlowLayout(last_fills_line=True)
        self._flow.setContentsMargins(4, 4, 4, 4)
        self._flow.addWidget(self.box)
        self.setLayout(self._flow)
        self.setProperty("look", "field")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # first, or Qt would pass it on to the box
        self.setFocusProxy(self.box)
        self.box.textEdited.connect(self._typed)
        self.box.returnPressed.connect(self._enter)
        self.box.installEventFilter(self)

    def keys(self) -> list[str]:
        settled = [chip.key for chip in self.chips]
        text = self.box.text()
        # A key from a file may hold a comma; opening it must not split it.
        typed = [text] if text == self._opened_key else split_keys(text)
        return settled + [key for key in dict.fromkeys(typed) if key not in settled]

    def show_keys(self, keys: list[str]) -> None:
        if keys != (self.keys() if self.is_live else [chip.key for chip in self.chips]):
            self._settle(keys)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFocusEvent) and event.reason() != Qt.FocusReason.PopupFocusReason:
            restyle(self, "active", self.box.hasFocus())
            if event.lostFocus() and event.reason() != Qt.FocusReason.ActiveWindowFocusReason:
                self._finish_typing()
        if key_pressed(event) == Qt.Key.Key_Backspace and self.chips and not self.box.text():
            if isinstance(event, QKeyEvent) and not event.isAutoRepeat():
                self._open(self.chips[-1])
            return True
        return False

    def _typed(self, text: str) -> None:
        self._opened_key = None
        if text.endswith(_ARABIC_COMMA) and not is_unfinished_regex(text):
            self.box.setText(text := f"{text[:-1]},")
        pasted_list = len(split_keys(text)) > 1
        if (pasted_list or text.endswith((",", "，", "、", "\n"))) and not is_unfinished_regex(text):
            self._finish_typing()
        if self.is_live:
            self.edited.emit(self.keys())

    def _enter(self) -> None:
        is_done = not self.box.text()
        self._finish_typing()
        if is_done:
            self.done.emit()

    def _finish_typing(self) -> None:
        if self.box.text() or self._is_unreported:
            self._settle(self.keys())
            if not self.is_live:
                self.edited.emit(self.keys())

    def _open(self, chip: Chip) -> None:
        before = self.keys()
        row = self.chips.index(chip)
        self._settle(before[:row] + before[row + 1 :])
        self._opened_key = chip.key or None
        self.box.setText(chip.key)
        self.box.setFocus()
        self._is_unreported = not self.is_live
        if self.is_live and self.keys() != before:
            self.edited.emit(self.keys())

    def _remove(self, chip: Chip) -> None:
        keys = self.keys()
        del keys[self.chips.index(chip)]
        self._settle(keys)
        self.edited.emit(keys)

    def _settle(self, keys: list[str]) -> None:
        self.box.clear()
        self._opened_key, self._is_unreported = None, False
        for chip in self.chips:
            self._flow.removeWidget(chip)
            chip.hide()
            chip.deleteLater()
        self.chips = [self._add_chip(row, key) for row, key in enumerate(keys)]

    def _add_chip(self, row: int, key: str) -> Chip:
        chip = Chip(key)
        chip.removed.connect(lambda: self._remove(chip))
        chip.opened.connect(lambda: self._open(chip))
        self._flow.insert_widget(row, chip)
        chip.show()
        return chip


class Capped(QScrollArea):
    def __init__(self, content: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self._content = content
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setWidget(content)
        content.setAutoFillBackground(False)
        self.verticalScrollBar().rangeChanged.connect(self.show_focus)

    def show_focus(self) -> None:
        if (focused := self._content.focusWidget()) and focused.hasFocus():
            self.ensureWidgetVisible(focused, 0, 6)

    def fit(self) -> None:
        needed = self._content.heightForWidth(self.width())
        self.setFixedHeight(min(needed, round(self.window().height() * _SHARE_OF_WINDOW)))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A scroll area already watches its content."""
        if watched is self.widget() and event.type() == QEvent.Type.LayoutRequest:
            self.fit()
        return super().eventFilter(watched, event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit()
