"""Entries × turns, coloured by verdict, under a chart of each turn's tokens. Draws only what is in view."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QScrollBar, QToolTip

from studio.analysis.turns import turn_name
from studio.common.english import one_line
from studio.engine.results import Outcome, Overview
from studio.lore.entry import Entry
from studio.project.library import Library
from studio.ui.live.replays import NO_REPLAY
from studio.ui.simulate.timeline.token_chart import (
    budget_line_y,
    chart_ceiling,
    draw_layers,
    draw_token_chart,
)
from studio.ui.theme.symbols import describe_cell, draw_cells
from studio.ui.theme.theme import color, faded, small_font
from studio.ui.widgets.basics import tooltip
from studio.workflows.simulate.layers import TurnShares

_GUTTER, _CHART, _ROW, _LABELLED_ROW = 148, 62, 16, 12
_NARROWEST, _WIDEST = 8, 44
_RIGHT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight
_TURN_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Home: -(10**9), Qt.Key.Key_End: 10**9}
_ROW_STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_PageUp: -10, Qt.Key.Key_PageDown: 10}
_BUDGET_LABEL = QRectF(0, 0, _GUTTER, _CHART)


class VerdictMap(QAbstractScrollArea):
    picked = Signal(int, object)  # a turn, and an entry's id or None
    play_requested = Signal()
    budget_clicked = Signal()

    def __init__(self, library: Library) -> None:
        super().__init__()
        self.rows: list[int] = []  # of the overview's grid
        self.layers: Sequence[TurnShares] = ()  # by turn; set before the overview
        self._library = library
        self._overview = NO_REPLAY
        self._ceiling = 1.0
        self._turn = -1
        self._entry_id: str | None = None
        self._shown_rows: dict[str, int] = {}
        self._fits = self._is_on_budget = False
        self.setAccessibleName("Entries by turn")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumHeight(_CHART + 2 * _ROW)

    def show_overview(self, overview: Overview, *, silent_too: bool, fit: bool) -> None:
        width, grid = len(overview.turns), overview.grid
        rows = range(len(overview.entry_ids) if width else 0)
        self.rows = [
            row for row in rows if silent_too or grid.count(0, row * width, (row + 1) * width) < width
        ]
        self._shown_rows = {overview.entry_ids[row]: shown for shown, row in enumerate(self.rows)}
        self._overview, self._fits, self._ceiling = overview, fit, chart_ceiling(overview.turns, self.layers)
        self._update_ranges()

    @property
    def full_height(self) -> int:
        """The height at which every row is in view."""
        bar = self.horizontalScrollBar()
        return _CHART + max(len(self.rows), 2) * _ROW + 2 + (bar.sizeHint().height() if bar.maximum() else 0)

    def show_turn(self, turn: int) -> None:
        self._turn = turn
        _scroll_to(self.horizontalScrollBar(), turn * self._cell_width, self._cell_width)
        self.viewport().update()

    def show_entry(self, entry_id: str | None) -> None:
        if entry_id != self._entry_id and entry_id in self._shown_rows:
            _scroll_to(
                self.verticalScrollBar(), self._shown_rows[entry_id] * self._cell_height, self._cell_height
            )
        self._entry_id = entry_id
        self.viewport().update()

    def cell_rect(self, turn: int, shown_row: int) -> QRectF:
        left = _GUTTER + turn * self._cell_width - self.horizontalScrollBar().value()
        top = _CHART + shown_row * self._cell_height - self.verticalScrollBar().value()
        return QRectF(left, top, self._cell_width, self._cell_height)

    def paintEvent(self, event: QPaintEvent) -> None:
        cells = self._cells_area
        turns = _in_view(
            self.horizontalScrollBar(), cells.width(), self._cell_width, len(self._overview.turns)
        )
        rows = _in_view(self.verticalScrollBar(), cells.height(), self._cell_height, len(self.rows))
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), color("surface"))
            painter.setFont(small_font())
            if turns:
                self._paint_chart(painter, turns)
                self._paint_labels(painter, rows)
                painter.setClipRect(cells)
                area = self.cell_rect(turns[0], rows.start).united(self.cell_rect(turns[-1], rows.stop - 1))
                draw_cells(
                    painter,
                    area,
                    [self._overview.outcomes(self.rows[row])[turns.start : turns.stop] for row in rows],
                )
                self._paint_present_turn(painter)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_ranges()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._is_on_budget = _BUDGET_LABEL.contains(event.position())
        if event.buttons() & Qt.MouseButton.LeftButton and self._overview.turns:
            turn, entry_id = self._at(event.position())
            self.picked.emit(self._turn if turn is None else turn, entry_id)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._is_on_budget and self._overview.turns:
            self.budget_clicked.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        was_on_budget = self._is_on_budget
        self.mousePressEvent(event)
        self._is_on_budget &= was_on_budget  # a drag through the turns may end there

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.verticalScrollBar().maximum():
            super().wheelEvent(event)
        else:
            self.horizontalScrollBar().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _TURN_STEPS:
            self.picked.emit(max(0, min(self._turn + _TURN_STEPS[key], len(self._overview.turns) - 1)), None)
        elif key in _ROW_STEPS and self.rows:
            shown = self._shown_rows.get(self._entry_id or "", -1) + _ROW_STEPS[key]
            self.picked.emit(self._turn, self._entry_id_at(max(0, min(shown, len(self.rows) - 1))))
        elif key == Qt.Key.Key_Space:
            self.play_requested.emit()
        else:
            event.ignore()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), tooltip(self._describe(QPointF(event.pos()))), self)
            return True
        return super().viewportEvent(event)

    @property
    def _cells_area(self) -> QRectF:
        return QRectF(self.viewport().rect()).adjusted(_GUTTER, _CHART, -8, 0)

    @property
    def _cell_width(self) -> float:
        fitting = max(self._cells_area.width(), 1) / max(len(self._overview.turns), 1)
        return min(fitting if self._fits else max(fitting, _NARROWEST), _WIDEST)

    @property
    def _cell_height(self) -> float:
        return min(max(self._cells_area.height(), 1) / max(len(self.rows), 1), _ROW) if self._fits else _ROW

    def _update_ranges(self) -> None:
        area = self._cells_area
        for bar, length, page, step in (
            (
                self.horizontalScrollBar(),
                self._cell_width * len(self._overview.turns),
                area.width(),
                self._cell_width,
            ),
            (self.verticalScrollBar(), self._cell_height * len(self.rows), area.height(), self._cell_height),
        ):
            bar.setRange(0, max(0, round(length - page)))
            bar.setPageStep(int(page))
            bar.setSingleStep(math.ceil(step))
        self.viewport().update()

    def _paint_chart(self, painter: QPainter, turns: range) -> None:
        summaries = self._overview.turns
        area = QRectF(self.cell_rect(turns[0], 0).left(), 2, len(turns) * self._cell_width, _CHART - 8)
        budget, name = summaries[0].limit, "Lore budget" if self.layers else "Budget"
        painter.setPen(color("muted"))
        painter.drawText(QRectF(0, area.bottom() - 16, _GUTTER - 10, 16), _RIGHT, "Tokens per turn")
        y = min(
            max(budget_line_y(area, budget, self._ceiling) if budget is not None else 0, 8),
            area.bottom() - 26,
        )
        painter.drawText(
            QRectF(0, y - 8, _GUTTER - 10, 16), _RIGHT, "No limit" if budget is None else f"{name} {budget:,}"
        )
        painter.fillRect(QRectF(0, _CHART - 1, self.viewport().width(), 1), color("border"))
        painter.setClipRect(QRectF(_GUTTER, 0, self._cells_area.width(), _CHART))
        shown = slice(turns.start, turns.stop)
        draw_layers(painter, area, summaries[shown], self.layers[shown], self._ceiling)
        draw_token_chart(painter, area, summaries[shown], self._ceiling)

    def _paint_labels(self, painter: QPainter, rows: range) -> None:
        width = self.viewport().width()
        painter.setClipRect(QRectF(0, _CHART, width, self._cells_area.height()))
        is_labelled = self._cell_height >= _LABELLED_ROW
        focused = self._shown_rows.get(self._entry_id or "")
        for row in rows if is_labelled else [focused] if focused is not None else []:
            line = QRectF(0, self.cell_rect(0, row).center().y() - _ROW / 2, width, _ROW)
            if row == focused or row % 2:
                painter.fillRect(line, color("accent_soft" if row == focused else "sunken"))
            text = painter.fontMetrics().elidedText(
                self._label(self._entry_id_at(row)), Qt.TextElideMode.ElideRight, _GUTTER - 22
            )
            painter.setPen(color("text" if row == focused else "muted"))
            painter.drawText(line.adjusted(0, 0, _GUTTER - 10 - width, 0), _RIGHT, text)
        if not self.rows:
            painter.setPen(color("muted"))
            painter.drawText(
                self._cells_area, Qt.AlignmentFlag.AlignCenter, "Every entry is silent in this chat."
            )

    def _paint_present_turn(self, painter: QPainter) -> None:
        painter.setClipRect(self._cells_area.adjusted(-1, -_CHART, 1, 0))
        column = QRectF(
            self.cell_rect(self._turn, 0).left(), 0, self._cell_width, self.viewport().height() - 1
        )
        painter.setPen(color("accent") if self.hasFocus() else faded("accent", 0.6))
        painter.setBrush(faded("accent", 0.1))
        painter.drawRect(column)

    def _at(self, point: QPointF) -> tuple[int | None, str | None]:
        origin = self.cell_rect(0, 0)
        turn = min(int((point.x() - origin.left()) // origin.width()), len(self._overview.turns) - 1)
        row = int((point.y() - origin.top()) // origin.height())
        on_row = point.y() >= _CHART and 0 <= row < len(self.rows)
        return (turn if point.x() >= _GUTTER and turn >= 0 else None), (
            self._entry_id_at(row) if on_row else None
        )

    def _describe(self, point: QPointF) -> str:
        turn, entry_id = self._at(point)
        if _BUDGET_LABEL.contains(point):
            return "Click to change the budget."
        if turn is None:
            return self._label(entry_id) if entry_id else ""
        summary = self._overview.turns[turn]
        name = turn_name(turn, summary)
        if entry_id is not None:
            outcome = Outcome(self._overview.outcomes(self.rows[self._shown_rows[entry_id]])[turn])
            scores = self._overview.similarities.get(entry_id, ())
            return (
                f"{self._label(entry_id)}\n{describe_cell(name, outcome, scores[turn] if scores else None)}"
            )
        tiers = (f"{tier.label}: {tokens:,}" for tier, tokens in summary.tokens_by_tier.items())
        shares = self.layers[turn] if turn < len(self.layers) else ()
        story = (f"Story, {share.layer.name}: {share.tokens:,}" for share in shares)
        reply = f", for {one_line(summary.speaker, 40)}" if summary.speaker else ""
        return "\n".join((f"{name}{reply}: {summary.tokens:,} tokens, {summary.cut} cut", *tiers, *story))

    def _entry_id_at(self, shown_row: int) -> str:
        return self._overview.entry_ids[self.rows[shown_row]]

    def _label(self, entry_id: str) -> str:
        entry = self._library.find(Entry, entry_id)
        return one_line(entry.label, 80) if entry else ""


def _in_view(bar: QScrollBar, length: float, step: float, count: int) -> range:
    return range(int(bar.value() / step), min(count, math.ceil((bar.value() + length) / step)))


def _scroll_to(bar: QScrollBar, start: float, size: float) -> None:
    bar.setValue(int(min(max(bar.value(), math.ceil(start + size - bar.pageStep())), start)))
