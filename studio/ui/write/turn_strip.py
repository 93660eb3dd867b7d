"""How the open entry fares over the chosen chat."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from studio.common.english import counted, one_line
from studio.engine.results import Outcome
from studio.ui.core.session import Session
from studio.ui.live.replays import Replays
from studio.ui.theme.symbols import SMALLEST_SHAPE, draw_cells
from studio.ui.theme.theme import color
from studio.ui.widgets.basics import STRETCH, ElidedLabel, column, label, link_button, row


class Cells(QWidget):
    clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.outcomes = b""
        self.setFixedHeight(18)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("The entry’s turns")

    def paintEvent(self, event: QPaintEvent) -> None:
        width = self.width() / max(len(self.outcomes), 1)
        count = len(self.outcomes) if width >= SMALLEST_SHAPE else 1
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(color("window"))
            for turn in range(count):
                step = self.width() / count
                painter.drawRoundedRect(QRectF(turn * step + 1, 1.5, step - 2, self.height() - 3), 2, 2)
            draw_cells(painter, QRectF(self.rect()), [self.outcomes])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(int(event.position().x() / self.width() * len(self.outcomes)))


class TurnStrip(QWidget):
    def __init__(self, session: Session, replays: Replays) -> None:
        super().__init__()
        self._session, self._replays = session, replays
        self._entry_id = ""
        self.caption = label(look="strong")
        self.summary = ElidedLabel(look="muted")
        self.cells = Cells()
        self.why = link_button("See why", self._show_first_turn)
        self.setLayout(column(row(self.caption, self.summary, STRETCH, self.why), self.cells, spacing=2))
        self.cells.clicked.connect(lambda turn: session.navigator.to_turn.emit(turn, self._entry_id))

    def show_entry(self, entry_id: str) -> None:
        self._entry_id = entry_id
        chat, grid_row = self._session.resolved.chat, self._replays.rows.get(entry_id)
        outcomes = b"" if grid_row is None else self._replays.overview.outcomes(grid_row)
        self.caption.setText(f"In “{one_line(chat.name, 36)}”" if chat else "No chat yet")
        if not self._replays.overview.turns:
            self.summary.setText("add a message to see when this entry fires")
        else:
            self.summary.setText(_summary(outcomes) if outcomes else "its book takes no part")
        self.why.setText("See why" if outcomes else "Simulate")
        self.cells.outcomes = outcomes
        self.cells.setVisible(bool(outcomes))
        self.cells.update()

    def _show_first_turn(self) -> None:
        first = next(
            (turn for turn, outcome in enumerate(self.cells.outcomes) if outcome), self._replays.turn
        )
        self._session.navigator.to_turn.emit(first, self._entry_id)


def _summary(outcomes: bytes) -> str:
    fired = outcomes.count(Outcome.FIRED) + outcomes.count(Outcome.STICKY)
    phrases = [f"fires on {f'{fired:,}' if fired else 'none'} of {counted(len(outcomes), 'turn')}"]
    for outcome, verb in ((Outcome.CUT, "cut"), (Outcome.BLOCKED, "held back")):
        if times := outcomes.count(outcome):
            phrases.append(f"{verb} {({1: 'once', 2: 'twice'}).get(times, f'{times:,} times')}")
    return ", ".join(phrases)
