"""The controls above the map, and the legend below it."""

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QSpinBox, QWidget

from studio.ui.live.replays import Replays
from studio.ui.map.data import MapView, Stroke
from studio.ui.map.drawing import pen_for
from studio.ui.theme.icons import draw_icon
from studio.ui.theme.shortcuts import NEXT_TURN, PREVIOUS_TURN
from studio.ui.theme.symbols import OUTCOMES
from studio.ui.theme.theme import color, small_font
from studio.ui.widgets.basics import check_box, row, tool_button
from studio.ui.widgets.figures import segments

_STROKES = {
    Stroke.SURE: "Can fire",
    Stroke.CONDITIONAL: "Needs a secondary key",
    Stroke.IDLE: "Only mentions",
}
ONE_BOOK, ALL_BOOKS, NEIGHBOURS = range(3)
_DEEPEST = 6
_SWATCH, _GAP = 20, 14


class ScopeBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tabs = segments("How much of the map", ("This book", "All books", "Neighbours"))
        self.reach = QSpinBox(minimum=1, maximum=_DEEPEST, value=2, prefix="Depth ")
        self.reach.setAccessibleName("Depth")
        self.reach.setToolTip("How many links away from the selected entry to look.")
        self.unlinked = check_box("Unlinked", "Also shows the entries without links, in rows below the rest.")
        self.unlinked.setChecked(True)
        self.idle = check_box("Mentions", "Also joins entries where a key is in the text but cannot fire.")
        self.setLayout(row(self.tabs, self.reach, self.idle, self.unlinked, spacing=10))
        self.reach.hide()
        self.tabs.currentChanged.connect(self._show_controls)

    @property
    def is_focused(self) -> bool:
        return self.tabs.currentIndex() == NEIGHBOURS

    @property
    def choices(self) -> dict[str, int]:
        return {
            "scope": self.tabs.currentIndex(),
            "depth": self.reach.value(),
            "mentions": self.idle.isChecked(),
            "unlinked": self.unlinked.isChecked(),
        }

    def restore(self, choices: dict[str, int]) -> None:
        chosen = self.choices | choices
        self.tabs.setCurrentIndex(chosen["scope"])
        self.reach.setValue(chosen["depth"])
        self.idle.setChecked(bool(chosen["mentions"]))
        self.unlinked.setChecked(bool(chosen["unlinked"]))

    def _show_controls(self) -> None:
        self.reach.setVisible(self.is_focused)
        self.unlinked.setVisible(not self.is_focused)


class TurnStepper(QWidget):
    def __init__(self, replays: Replays) -> None:
        super().__init__()
        self._replays = replays
        self.switch = check_box("Turn", "Shows on the map what fired on the turn.", checked=True)
        self.previous = tool_button("caret-left", "Previous turn", lambda: self._step(-1), PREVIOUS_TURN)
        self.next = tool_button("caret-right", "Next turn", lambda: self._step(1), NEXT_TURN)
        self.setLayout(row(self.switch, 4, self.previous, self.next, spacing=0))

    def show_turn(self, *, in_play: bool) -> None:
        turn, turns = self._replays.turn, len(self._replays.overview.turns)
        self.setEnabled(in_play and turns > 0)
        self.previous.setEnabled(turn > 0)
        self.next.setEnabled(turn < turns - 1)
        text = f"Turn {turn + 1:,} of {turns:,}" if turns else "No turn yet"
        self.switch.setText(text if in_play else "Not in the current chat")

    def _step(self, turns: int) -> None:
        self.switch.setChecked(True)
        self._replays.go_to(self._replays.turn + turns)


class Legend(QWidget):
    """The legend drops its last marks when the window is narrow."""

    def __init__(self) -> None:
        super().__init__()
        self._has_turn = self._has_cycle = False
        self._strokes: set[Stroke] = set()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setAccessibleName("Legend")
        self.setToolTip(
            "An arrow leads from an entry’s text to an entry that it can fire.\n"
            "Entries of one folder share a colour, and grow with their links."
        )

    def show_scene(self, scene: MapView) -> None:
        self._strokes = {stroke for stroke, _ in scene.lines}
        self._has_cycle = any(node.cycle is not None for node in scene.nodes.values())
        self.update()

    def show_turn(self, *, shown: bool) -> None:
        self._has_turn = shown
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(400, self.fontMetrics().height() + 6)

    def _marks(self) -> list[tuple[Stroke | str, str, str]]:
        """Returns a line or an icon, a colour and a meaning for each mark."""
        marks: list[tuple[Stroke | str, str, str]] = [
            (stroke, "muted", text) for stroke, text in _STROKES.items() if stroke in self._strokes
        ]
        marks += [("circle-bold", "warning", "In a cycle")] * self._has_cycle
        marks += [symbol for outcome, symbol in OUTCOMES.items() if self._has_turn and outcome]
        return [*marks, ("diamond-fill", "muted", "Constant")]

    def paintEvent(self, event: QPaintEvent) -> None:
        x, middle = 0, self.height() // 2
        with QPainter(self) as painter:
            painter.setFont(small_font())
            for mark, role, text in self._marks():
                width = _SWATCH + painter.fontMetrics().horizontalAdvance(text)
                if x + width > self.width():
                    break
                if isinstance(mark, Stroke):
                    painter.setPen(pen_for(color(role), 1, mark))
                    painter.drawLine(QPoint(x, middle), QPoint(x + _SWATCH - 5, middle))
                else:
                    draw_icon(painter, QRect(x + 3, middle - 6, 13, 13), mark, role)
                painter.setPen(color("muted"))
                painter.drawText(
                    self.rect().adjusted(x + _SWATCH, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text
                )
                x += width + _GAP
