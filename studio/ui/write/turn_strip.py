"""How the open entry fares over the chosen chat."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from studio.analysis.turns import turn_name
from studio.common.english import counted, one_line
from studio.engine.results import Outcome, TurnSummary
from studio.lore.entry import Entry
from studio.ui.core.session import Session
from studio.ui.live.replays import Replays
from studio.ui.simulate.absence_button import AbsenceButton
from studio.ui.theme.symbols import SMALLEST_SHAPE, describe_cell, draw_cells
from studio.ui.theme.theme import color, small_font
from studio.ui.widgets.basics import STRETCH, ElidedLabel, column, label, link_button, row, tooltip
from studio.workflows.simulate.absences import absence_of

_HEIGHT = 18


class Cells(QWidget):
    clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.outcomes = b""
        self.turns: Sequence[TurnSummary] = ()
        self.scores: Sequence[float | None] = ()  # similarities, for a vectorized entry
        self.setFixedHeight(_HEIGHT)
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
                painter.drawRoundedRect(QRectF(turn * step + 1, 1.5, step - 2, _HEIGHT - 3), 2, 2)
            draw_cells(painter, QRectF(0, 0, self.width(), _HEIGHT), [self.outcomes])
            self._paint_scores(painter, width)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip and self.outcomes:
            turn = self._turn_at(event.pos().x())
            name, score = turn_name(turn, self.turns[turn]), self.scores[turn] if self.scores else None
            text = describe_cell(name, Outcome(self.outcomes[turn]), score)
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(self._turn_at(event.position().x()))

    def _turn_at(self, x: float) -> int:
        return max(0, min(int(x / self.width() * len(self.outcomes)), len(self.outcomes) - 1))

    def _paint_scores(self, painter: QPainter, width: float) -> None:
        """Writes each score under its turn, or draws it as a bar where there is no room for that."""
        painter.setFont(small_font())
        painter.setPen(color("muted"))
        has_room = width >= painter.fontMetrics().horizontalAdvance("-0.00")
        for turn, score in enumerate(self.scores):
            place = QRectF(turn * width, _HEIGHT, width, _HEIGHT)
            if score is not None and has_room:
                painter.drawText(place, Qt.AlignmentFlag.AlignCenter, f"{score:.2f}")
            elif score is not None:
                top = _HEIGHT * (1 - max(score, 0))
                painter.fillRect(place.adjusted(width / 8, top, -width / 8, 0), color("accent"))


class TurnStrip(QWidget):
    def __init__(self, session: Session, replays: Replays) -> None:
        super().__init__()
        self._session, self._replays = session, replays
        self._entry_id = ""
        self.caption = label(look="strong")
        self.summary = ElidedLabel(look="muted")
        self.cells = Cells()
        self.why = link_button("See why", self._show_first_turn)
        self.bring_in = AbsenceButton(session)
        heading = row(self.caption, self.summary, STRETCH, self.bring_in, self.why)
        self.setLayout(column(heading, self.cells, spacing=2))
        self.cells.clicked.connect(lambda turn: session.navigator.to_turn.emit(turn, self._entry_id))

    def show_entry(self, entry_id: str) -> None:
        self._entry_id = entry_id
        chat, grid_row = self._session.resolved.chat, self._replays.rows.get(entry_id)
        outcomes = b"" if grid_row is None else self._replays.overview.outcomes(grid_row)
        scores = self._replays.overview.similarities.get(entry_id, ())
        self.caption.setText(f"In “{one_line(chat.name, 36)}”" if chat else "No chat yet")
        if not self._replays.overview.turns:
            self.summary.setText("add a message to see when this entry fires")
        else:
            self.summary.setText(_summary(outcomes, scores) if outcomes else "its book is not used")
        library = self._session.library
        entry = library.find(Entry, entry_id) if self._replays.overview.turns and not outcomes else None
        self.bring_in.offer(absence_of(library, self._session.resolved, entry.book_id) if entry else None)
        self.why.setText("See why" if outcomes else "Simulate")
        self.cells.outcomes, self.cells.turns, self.cells.scores = (
            outcomes,
            self._replays.overview.turns,
            scores,
        )
        self.cells.setFixedHeight(_HEIGHT * (2 if scores else 1))
        self.cells.setVisible(bool(outcomes))
        self.cells.update()

    def _show_first_turn(self) -> None:
        first = next(
            (turn for turn, outcome in enumerate(self.cells.outcomes) if outcome), self._replays.turn
        )
        self._session.navigator.to_turn.emit(first, self._entry_id)


def _summary(outcomes: bytes, scores: Sequence[float | None]) -> str:
    fired = outcomes.count(Outcome.FIRED) + outcomes.count(Outcome.STICKY)
    turns = counted(len(outcomes), "turn")
    phrases = [f"fires on {fired:,} of {turns}" if fired else f"fires on none of {turns}"]
    if cut := outcomes.count(Outcome.CUT):
        phrases.append(f"cut on {cut:,}")
    if blocked := outcomes.count(Outcome.BLOCKED):
        phrases.append(f"blocked on {blocked:,}")
    if known := [each for each in scores if each is not None]:
        phrases.append(f"similarity up to {max(known):.2f}")
    return ", ".join(phrases)
