"""The prompt of one turn, with the lore picked out."""

import html
from collections.abc import Sequence

from PySide6.QtCore import QEvent
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QTextBrowser

from studio.continuity.layers import FittedLayer
from studio.engine.prompt_layout import Block, BlockSource
from studio.ui.live.layers import Layers
from studio.ui.live.replays import Replays
from studio.ui.theme.symbols import LAYERS
from studio.ui.theme.theme import color
from studio.ui.theme.zoom import TextZoom

_LONGEST_CONTEXT = 1200  # characters of a card's field or a message; lore is never shortened


class PromptView(QTextBrowser):
    def __init__(self, replays: Replays, layers: Layers) -> None:
        super().__init__(openLinks=False)
        self._replays, self._layers = replays, layers
        self.setAccessibleName("The prompt")
        self.setProperty("look", "bare")
        self.setAcceptDrops(False)
        TextZoom(self)
        self.document().setDocumentMargin(8)
        replays.detail_changed.connect(self._refresh)
        layers.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:  # the colours are written into the text
            self._refresh()

    def _refresh(self) -> None:
        if self.isVisible() and (detail := self._replays.detail):
            scrolled = self.verticalScrollBar().value()
            self.setHtml(_as_html(detail.blocks, self._layers.of_turn(detail.index)))
            self.verticalScrollBar().setValue(scrolled)


def _as_html(blocks: Sequence[Block], shares: Sequence[FittedLayer]) -> str:
    """The story's layers follow the card and the lore around it, and precede the chat."""
    in_chat = (BlockSource.GAP, BlockSource.MESSAGE)
    blocks = [each for each in blocks if each.text.strip() or each.source in in_chat]
    rows = list(map(_row, blocks))
    chat = next((at for at, each in enumerate(blocks) if each.source in in_chat), len(rows))
    rows[chat:chat] = [_layer_row(share) for share in shares if share.kept]
    return f'<table width="100%" cellspacing="3" cellpadding="6">{"".join(rows)}</table>'


def _layer_row(share: FittedLayer) -> str:
    ink, paper = color(LAYERS[share.layer].color), color("surface")
    parts = (QColor.red, QColor.green, QColor.blue)  # mixed here, as Qt paints a translucent cell twice
    tint = QColor(*((part(ink) + 5 * part(paper)) // 6 for part in parts)).name()
    body = f'<div style="white-space:pre-wrap">{html.escape(share.text.rstrip())}</div>'
    return f'<tr><td bgcolor="{tint}"><small><b>Story: {share.layer.name}</b></small>{body}</td></tr>'


def _row(block: Block) -> str:
    is_lore = block.source is BlockSource.LORE
    text = (
        block.text
        if is_lore or len(block.text) <= _LONGEST_CONTEXT
        else f"{block.text[:_LONGEST_CONTEXT]} […]"
    )
    cell = (
        f' bgcolor="{color("accent_soft").name()}"'
        if is_lore
        else ' align="center"' * (block.source is BlockSource.GAP)
    )
    tint = color("accent" if is_lore else "muted").name()
    heading = f'<small style="color:{tint}"><b>{html.escape(block.heading)}</b></small>'
    style = f"white-space:pre-wrap; color:{color('text' if is_lore else 'muted').name()}"
    body = f'<div style="{style}">{html.escape(text)}</div>' if text else ""
    return f"<tr><td{cell}>{heading}{body}</td></tr>"
