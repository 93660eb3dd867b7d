"""The story's layers on one turn: their meter, and what each kept and dropped."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from studio.common.english import one_line
from studio.continuity.layers import FittedLayer, LayerLine
from studio.engine.results import Outcome
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.theme.icons import icon
from studio.ui.theme.symbols import LAYERS, OUTCOMES
from studio.ui.theme.theme import color, strong_font
from studio.ui.widgets.basics import column, label, row, tooltip
from studio.workflows.simulate.layers import TurnShares

_RECORD = Qt.ItemDataRole.UserRole
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_MOST_ROWS = 100  # of a layer's kept lines, and of its dropped ones


class LayerBar(QWidget):
    """The bar has a part for each layer, as long as its budget."""

    def __init__(self) -> None:
        super().__init__()
        self.shares: TurnShares = ()
        self.setFixedHeight(14)
        self.setAccessibleName("The story’s layers against their budgets")

    def paintEvent(self, event: QPaintEvent) -> None:
        scale, left = (self.width() + 3) / max(sum(each.budget for each in self.shares), 1), 0.0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for share in self.shares:
                track, width = QPainterPath(), max(share.budget * scale - 3, 1)
                track.addRoundedRect(QRectF(left, 3, width, 8), 4, 4)
                used = QRectF(left, 0, width * share.tokens / max(share.budget, 1), self.height())
                painter.setClipRect(self.rect())
                painter.fillPath(track, color("border"))
                painter.setClipRect(used)
                painter.fillPath(track, color(LAYERS[share.layer].color))
                left += share.budget * scale


class LayerMeter(QWidget):
    def __init__(self, engine: LiveResults) -> None:
        super().__init__()
        self._layers, self._vocabulary = engine.layers, engine.vocabulary
        self.bar, self.usage = LayerBar(), label(look="muted")
        self.setLayout(row(self.bar, self.usage, margins=(8, 2, 4, 0), grow=self.bar))
        self.hide()
        engine.layers.changed.connect(self._refresh)
        engine.replays.turn_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._layers.refresh()

    def _refresh(self) -> None:
        shares = self.bar.shares = self._layers.present
        tokens, budget = sum(each.tokens for each in shares), sum(each.budget for each in shares)
        dropped = sum(len(each.dropped) for each in shares)
        usage = f"Story {self._vocabulary.figure(tokens)} / {budget:,} tokens"
        self.usage.setText(f"{usage} · {dropped:,} dropped" if dropped else usage)
        self.setToolTip(
            "\n".join(f"{each.layer.label}: {each.tokens:,} / {each.budget:,}" for each in shares)
        )
        self.setVisible(bool(shares))
        self.bar.update()


class LayersView(QWidget):
    def __init__(self, session: Session, engine: LiveResults) -> None:
        super().__init__()
        self._layers, self._vocabulary = engine.layers, engine.vocabulary
        self.notice = label(look="muted", wrap=True)
        self.notice.setContentsMargins(12, 8, 12, 4)
        self.tree = QTreeWidget(columnCount=3)
        self.tree.setUniformRowHeights(True)
        self.tree.setHeaderHidden(True)
        self.tree.setIndentation(14)
        self.tree.setAccessibleName("What the story adds")
        header = self.tree.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(2, QHeaderView.ResizeMode.ResizeToContents)
        header.resizeSection(1, 150)
        self.setLayout(column(self.notice, self.tree, spacing=0, grow=self.tree))
        self.tree.itemActivated.connect(
            lambda item: session.navigator.to_record.emit(found) if (found := item.data(0, _RECORD)) else None
        )
        engine.layers.changed.connect(self._refresh)
        engine.replays.turn_changed.connect(self._refresh)

    @property
    def chosen_id(self) -> str | None:
        """Returns the id of the record behind the chosen line."""
        item = self.tree.currentItem()
        return item.data(0, _RECORD) if item else None

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        shares, scrolled = self._layers.present, self.tree.verticalScrollBar().value()
        self.notice.setText(self._layers.notice or ("" if shares else "Calculating the layers…"))
        self.notice.setVisible(bool(self.notice.text()))
        self.tree.clear()
        self.tree.addTopLevelItems([self._branch(share) for share in shares])
        self.tree.expandAll()
        self.tree.verticalScrollBar().setValue(scrolled)

    def _branch(self, share: FittedLayer) -> QTreeWidgetItem:
        state = (
            f"{len(share.dropped):,} dropped"
            if share.dropped
            else ""
            if share.kept
            else "nothing on this turn"
        )
        branch = _item(
            share.layer.label, state, f"{self._vocabulary.figure(share.tokens)} / {share.budget:,}"
        )
        branch.setIcon(0, icon(LAYERS[share.layer].icon, LAYERS[share.layer].color))
        branch.setFont(0, strong_font())
        branch.setToolTip(1, tooltip(share.layer.budget.help))
        for pieces, outcome in ((share.kept, Outcome.FIRED), (share.dropped, Outcome.CUT)):
            branch.addChildren([self._leaf(piece, outcome) for piece in pieces[:_MOST_ROWS]])
            if len(pieces) > _MOST_ROWS:
                branch.addChild(_item(f"and {len(pieces) - _MOST_ROWS:,} more", "", ""))
        return branch

    def _leaf(self, piece: LayerLine, outcome: Outcome) -> QTreeWidgetItem:
        text = piece.line.removeprefix("- ").strip()
        why = f"no room · {piece.why}" if outcome is Outcome.CUT else piece.why
        leaf = _item(one_line(text), one_line(why), self._vocabulary.figure(self._layers.counts[piece.line]))
        leaf.setIcon(0, icon(OUTCOMES[outcome].icon, OUTCOMES[outcome].color))
        leaf.setData(0, _RECORD, piece.record_id)
        leaf.setToolTip(0, tooltip(one_line(text, 1000)))
        leaf.setToolTip(1, tooltip(why))
        return leaf


def _item(text: str, note: str, tokens: str) -> QTreeWidgetItem:
    item = QTreeWidgetItem([text, note, tokens])
    item.setForeground(1, color("muted"))
    item.setTextAlignment(2, _RIGHT)
    return item
