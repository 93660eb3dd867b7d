"""The timeline, with its legend and the button that plays through the turns."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from studio.continuity.layers import Layer
from studio.engine.results import Outcome
from studio.lore.tiers import Tier
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.simulate.timeline.verdict_map import VerdictMap
from studio.ui.theme.icons import icon
from studio.ui.theme.symbols import LAYERS, OUTCOMES, TIERS, draw_cell
from studio.ui.theme.theme import color, small_font
from studio.ui.widgets.basics import STRETCH, ElidedLabel, check_box, column, frame, label, row, tool_button


class Legend(QWidget):
    def __init__(self, *, with_outcomes: bool = True) -> None:
        super().__init__()
        self._outcomes = [*filter(None, Outcome)] if with_outcomes else []
        self._tiers: Sequence[Tier | Layer] = ()

    def show_tiers(self, tiers: Sequence[Tier | Layer]) -> None:
        self._tiers = tiers
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(40, 18)

    def paintEvent(self, event: QPaintEvent) -> None:
        keys: list[Tier | Layer | Outcome] = [*self._tiers, *self._outcomes]
        left = 0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(small_font())
            for key in keys:
                text = key.label if isinstance(key, Tier | Layer) else OUTCOMES[key].text
                left += 12 * (key is Outcome.FIRED)
                width = painter.fontMetrics().horizontalAdvance(text)
                if left + 16 + width > self.width():
                    break
                swatch = QRectF(left, self.height() / 2 - 7, 13, 14)
                if isinstance(key, Tier):
                    painter.fillRect(swatch.adjusted(4, 1, -3, -1), color(TIERS[key].color))
                elif isinstance(key, Layer):
                    painter.fillRect(swatch.adjusted(4, 1, -3, -1), color(LAYERS[key].color))
                else:
                    draw_cell(painter, swatch, key)
                painter.setPen(color("muted"))
                painter.drawText(
                    QRectF(left + 16, 0, width + 2, self.height()), Qt.AlignmentFlag.AlignVCenter, text
                )
                left += 16 + width + 9


TURN_MS = 700
_NO_TURNS = "The timeline will show what fires on each turn."


class Timeline(QWidget):
    def __init__(self, session: Session, engine: LiveResults) -> None:
        super().__init__()
        self._replays, self._vocabulary = engine.replays, engine.vocabulary
        self._layers = engine.layers
        self.map = VerdictMap(session.library)
        self.play_button = tool_button("play", "Play through the turns", self.toggle_playing, "F5")
        self.total = ElidedLabel(look="help")
        self.legend = Legend()
        self.story_total, self.story_legend = label(look="help"), Legend(with_outcomes=False)
        story = row(
            self.story_total, self.story_legend, spacing=12, margins=(12, 0, 12, 0), grow=self.story_legend
        )
        self._story_row = frame(story)
        self.silent_too = check_box("All entries", "Also shows the entries that are silent on every turn.")
        self.fit = check_box("Fit", "Shrink the map until all of it is in view.")
        self.player = QTimer(self, interval=TURN_MS)
        parts = (self.play_button, self.total, STRETCH, self.silent_too, self.fit)
        self._heading = column(
            row(*parts, spacing=12, margins=(8, 2, 12, 0)),
            row(self.legend, margins=(12, 0, 0, 0)),
            self._story_row,
            spacing=0,
        )
        self.setLayout(column(self._heading, self.map, spacing=0, grow=self.map))

        self.player.timeout.connect(self._advance)
        self.map.picked.connect(session.navigator.to_turn)
        self.map.budget_clicked.connect(session.navigator.to_budget)
        self.map.horizontalScrollBar().rangeChanged.connect(self._limit_height)
        self.map.play_requested.connect(self.toggle_playing)
        for signal in (
            self.silent_too.toggled,
            self.fit.toggled,
            self._replays.replayed,
            self._layers.changed,
        ):
            signal.connect(self._refresh)
        self._replays.turn_changed.connect(lambda: self.map.show_turn(self._replays.turn))

    def toggle_playing(self) -> None:
        if not self.player.isActive() and self._is_at_end():
            self._replays.go_to(0)
        self._set_playing(playing=not self.player.isActive())

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()
        self.map.show_turn(self._replays.turn)

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_playing(playing=False)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        overview, figure = self._replays.overview, self._vocabulary.replay_figure
        self.map.layers = layers = self._layers.turns[: len(overview.turns)]
        self.map.show_overview(overview, silent_too=self.silent_too.isChecked(), fit=self.fit.isChecked())
        used = {tier for turn in overview.turns for tier in turn.tokens_by_tier}
        self.legend.show_tiers([tier for tier in Tier if tier in used])
        self.play_button.setEnabled(len(overview.turns) > 1)
        total = figure(sum(turn.tokens for turn in overview.turns))
        if prefix := [turn.prefix_tokens for turn in overview.turns if turn.prefix_tokens]:
            cached = f"{figure(max(prefix))} once, or {figure(sum(prefix))} uncached"
            self.total.setText(f"Tail {total} tokens in all  ·  prefix {cached}")
        else:
            self.total.setText(f"{total} tokens in all" if overview.turns else _NO_TURNS)
        for each in (self.silent_too, self.fit):
            each.setEnabled(bool(overview.turns))
        story = self._vocabulary.figure(sum(share.tokens for shares in layers for share in shares))
        self.story_total.setText(f"{story} more from the story")
        self.story_legend.show_tiers([share.layer for share in self._layers.of_turn(0)])
        self._story_row.setVisible(bool(layers))
        self._limit_height()

    def _limit_height(self) -> None:
        """Leaves the room that no row needs to the panes above."""
        self._heading.invalidate()
        self.setMaximumHeight(self._heading.sizeHint().height() + self.map.full_height)

    def _advance(self) -> None:
        self._replays.go_to(self._replays.turn + 1)
        self._set_playing(playing=not self._is_at_end())

    def _is_at_end(self) -> bool:
        return self._replays.turn >= len(self._replays.overview.turns) - 1

    def _set_playing(self, *, playing: bool) -> None:
        self.play_button.setIcon(icon("pause" if playing else "play"))
        if playing:
            self.player.start()
        else:
            self.player.stop()
