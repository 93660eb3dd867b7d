"""The prompt of one turn, with the lore picked out."""

import html
from collections.abc import Sequence

from PySide6.QtCore import QEvent
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QTextBrowser

from studio.common.english import counted
from studio.continuity.layers import FittedLayer
from studio.engine.prompt_layout import Block, BlockSource
from studio.ui.live.layers import Layers
from studio.ui.live.replays import Replays
from studio.ui.theme.symbols import LAYERS
from studio.ui.theme.theme import color
from studio.ui.theme.zoom import TextZoom

# In characters. Lore, and a request's messages that are sent, are never shortened.
_LONGEST_CONTEXT, _LONGEST_TRIMMED = 1200, 240
_PLACEHOLDERS = (
    "Placeholders replace SillyTavern’s own texts. To read and count those, choose SillyTavern’s folder"
    " in the profile’s settings."
)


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
    if any(each.role for each in blocks):
        rows.insert(0, _request_row(blocks))
    return f'<table width="100%" cellspacing="3" cellpadding="6">{"".join(rows)}</table>'


def _request_row(blocks: Sequence[Block]) -> str:
    sent = sum(each.tokens or 0 for each in blocks if not each.is_trimmed)
    lines = [f"<b>The request’s messages take {counted(sent, 'token')}.</b>"]
    if any(each.is_trimmed for each in blocks):
        lines.append(_small("The prompt is full. What is marked as trimmed is not sent.", "danger"))
    if any(each.source is BlockSource.PLACEHOLDER for each in blocks):
        lines.append(_small(_PLACEHOLDERS, "muted"))
    return f"<tr><td>{'<br>'.join(lines)}</td></tr>"


def _layer_row(share: FittedLayer) -> str:
    ink, paper = color(LAYERS[share.layer].color), color("surface")
    parts = (QColor.red, QColor.green, QColor.blue)  # mixed here, as Qt paints a translucent cell twice
    tint = QColor(*((part(ink) + 5 * part(paper)) // 6 for part in parts)).name()
    body = f'<div style="white-space:pre-wrap">{html.escape(share.text.rstrip())}</div>'
    return f'<tr><td bgcolor="{tint}"><small><b>Story: {share.layer.name}</b></small>{body}</td></tr>'


def _row(block: Block) -> str:
    is_lore = block.source is BlockSource.LORE and not block.is_trimmed
    is_sent = bool(block.role) and not block.is_trimmed
    text, longest = block.text, _LONGEST_TRIMMED if block.is_trimmed else _LONGEST_CONTEXT
    if len(text) > longest and not (is_lore or is_sent):
        text = f"{text[:longest]} […]"
    is_placeholder = block.source is BlockSource.PLACEHOLDER
    style = f"color:{color('text' if is_lore or (is_sent and not is_placeholder) else 'muted').name()}"
    style += "; font-style:italic" * is_placeholder + "; text-decoration:line-through" * block.is_trimmed
    body = f'<div style="white-space:pre-wrap; {style}">{html.escape(text)}</div>' if text else ""
    cell = f' bgcolor="{color("accent_soft").name()}"' * is_lore
    cell += ' align="center"' * (block.source is BlockSource.GAP)
    return f"<tr><td{cell}>{_heading(block, 'accent' if is_lore else 'muted')}{body}</td></tr>"


def _heading(block: Block, ink: str) -> str:
    parts = [f"<b>{_small('Trimmed', 'danger')}</b>"] * block.is_trimmed
    parts += [f"<b>{_small(each, ink)}</b>" for each in (block.role.upper(), block.heading) if each]
    if block.tokens is not None:
        parts.append(_small(counted(block.tokens, "token"), ink))
    return _small(" · ", ink).join(parts)


def _small(text: str, ink: str) -> str:
    return f'<small style="color:{color(ink).name()}">{html.escape(text)}</small>'
