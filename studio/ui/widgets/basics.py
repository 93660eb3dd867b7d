"""Short ways to make the usual widgets. Labels and tooltips made here never read their text as HTML."""

import html
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QFrame,
    QGridLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QToolButton,
    QWidget,
)

from studio.ui.theme.icons import icon
from studio.ui.theme.shortcuts import native

Handler = Callable[[], object]
Margins = int | tuple[int, int, int, int]
STRETCH = None
Part = QWidget | QLayout | int | None  # a number is a gap; STRETCH takes up the slack


def label(text: str = "", look: str = "", *, wrap: bool = False) -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    made.setProperty("look", look)
    if wrap:
        made.setMinimumWidth(1)  # or one long word would widen the window
    return made


class ElidedLabel(QLabel):
    """This label is one line, which shrinks to make room for its neighbours."""

    def __init__(self, text: str = "", look: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("look", look)

    def minimumSizeHint(self) -> QSize:
        return QSize(16, self.fontMetrics().height())

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self.text()) + 4, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(
            " ".join(self.text().splitlines()), Qt.TextElideMode.ElideRight, self.width()
        )
        with QPainter(self) as painter:
            painter.setPen(self.palette().color(self.foregroundRole()))
            painter.drawText(self.rect(), self.alignment(), text)


def tooltip(text: str) -> str:
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def restyle(widget: QWidget, name: str, value: object) -> None:
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


def button(text: str, clicked: Handler | QMenu, icon_name: str = "", *, primary: bool = False) -> QPushButton:
    made = QPushButton(text)
    made.setAutoDefault(False)
    made.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    if primary:
        made.setProperty("look", "primary")
    if icon_name:
        made.setIcon(icon(icon_name, "on_accent" if primary else "muted"))
        made.setIconSize(QSize(22, 16))  # wider than the glyph, since Qt leaves no gap before the text
    if isinstance(clicked, QMenu):
        made.setMenu(clicked)
        made.setProperty("drops", True)
    else:
        made.clicked.connect(lambda: clicked())
    return made


def check_box(text: str, hint: str = "", *, checked: bool = False) -> QCheckBox:
    made = QCheckBox(text)
    made.setToolTip(hint)
    made.setChecked(checked)
    return made


def show_tick(box: QCheckBox, state: bool | None) -> None:
    """None is "mixed", which is shown but never chosen."""
    box.setCheckState(Qt.CheckState.PartiallyChecked if state is None else Qt.CheckState(2 * state))
    box.setTristate(state is None)


def key_pressed(event: QEvent) -> int | None:
    """Returns the key of a key press, or None for any other event."""
    return event.key() if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress else None


def tool_button(icon_name: str, name: str, clicked: Handler | QMenu, keys: str = "") -> QToolButton:
    made = QToolButton()
    made.setIcon(icon(icon_name))
    made.setIconSize(QSize(18, 18))
    made.setToolTip(f"{name} ({native(keys)})" if keys else name)
    made.setAccessibleName(name)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if isinstance(clicked, QMenu):
        made.setMenu(clicked)
        made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    else:
        made.clicked.connect(lambda: clicked())
    return made


def link_button(text: str, clicked: Handler, look: str = "link") -> QToolButton:
    made = QToolButton()
    made.setText(text)
    made.setProperty("look", look)
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: clicked())
    return made


def delay(parent: QObject, milliseconds: int, elapsed: Handler) -> QTimer:
    timer = QTimer(parent, singleShot=True, interval=milliseconds)
    timer.timeout.connect(elapsed)
    return timer


def row(
    *parts: Part, spacing: int = 8, margins: Margins = 0, grow: QWidget | QLayout | None = None
) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, spacing, margins, grow)


def column(
    *parts: Part, spacing: int = 8, margins: Margins = 0, grow: QWidget | QLayout | None = None
) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, spacing, margins, grow)


def captioned(*lines: tuple[str, QWidget | QLayout], look: str = "") -> QGridLayout:
    """Controls under one another, each with its caption to the left."""
    grid = QGridLayout()
    grid.setHorizontalSpacing(12)
    grid.setColumnStretch(1, 1)
    for number, (caption, control) in enumerate(lines):
        grid.addWidget(label(caption, look), number, 0)
        if isinstance(control, QLayout):
            grid.addLayout(control, number, 1)
        else:
            grid.addWidget(control, number, 1)
    return grid


def frame(layout: QLayout, look: str = "") -> QFrame:
    made = QFrame()
    made.setProperty("look", look)
    made.setLayout(layout)
    return made


def stacked(*pages: QWidget) -> QStackedWidget:
    stack = QStackedWidget()
    for page in pages:
        stack.addWidget(page)
    return stack


def rule() -> QFrame:
    line = frame(row(), "rule")
    line.setFixedHeight(1)
    return line


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def splitter(name: str, *panes: tuple[QWidget, int, int], vertical: bool = False) -> QSplitter:
    """Each pane is a widget, its first size and its stretch. Sizes are remembered under the name."""
    made = QSplitter(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
    made.setObjectName(name)
    made.setHandleWidth(1)
    made.setChildrenCollapsible(False)
    for index, (widget, _, stretch) in enumerate(panes):
        made.addWidget(widget)
        made.setStretchFactor(index, stretch)
    made.setSizes([size for _, size, _ in panes])
    return made


def clear_layout(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.deleteLater()


def _box(
    direction: QBoxLayout.Direction,
    parts: tuple[Part, ...],
    spacing: int,
    margins: Margins,
    grow: QWidget | QLayout | None,
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setSpacing(spacing)
    box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, int):
            box.addSpacing(part)
        elif isinstance(part, QLayout):
            box.addLayout(part, int(part is grow))
        else:
            box.addWidget(part, int(part is grow))
    return box
