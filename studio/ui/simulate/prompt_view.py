"""The prompt of one turn, with the lore picked out."""

import html
from collections.abc import Sequence

from PySide6.QtCore import QEvent
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTextBrowser

from studio.activation.prompt_layout import Block, Source, lay_out_prompt
from studio.ui.engine.replays import Replays
from studio.ui.look.theme import color

_LONGEST_CONTEXT = 1200  # characters of a card's field or a message; lore is never shortened


class PromptView(QTextBrowser):
    def __init__(self, replays: Replays) -> None:
        super().__init__(openLinks=False)
        self._replays = replays
        self.setAccessibleName("The prompt")
        self.setProperty("look", "bare")
        self.setAcceptDrops(False)
        self.document().setDocumentMargin(8)
        replays.detail_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:  # the colours are written into the text
            self._refresh()

    def _refresh(self) -> None:
        if self.isVisible() and (request := self._replays.request) and (detail := self._replays.detail):
            scrolled = self.verticalScrollBar().value()
            self.setHtml(_as_html(lay_out_prompt(request, detail)))
            self.verticalScrollBar().setValue(scrolled)


def _as_html(blocks: Sequence[Block]) -> str:
    return f'<table width="100%" cellspacing="3" cellpadding="6">{"".join(map(_row, blocks))}</table>'


def _row(block: Block) -> str:
    is_lore = block.source is Source.LORE
    text = (
        block.text
        if is_lore or len(block.text) <= _LONGEST_CONTEXT
        else f"{block.text[:_LONGEST_CONTEXT]} […]"
    )
    cell = (
        f' bgcolor="{color("accent_soft").name()}"'
        if is_lore
        else ' align="center"' * (block.source is Source.GAP)
    )
    tint = color("accent" if is_lore else "muted").name()
    heading = f'<small style="color:{tint}"><b>{html.escape(block.heading)}</b></small>'
    style = f"white-space:pre-wrap; color:{color('text' if is_lore else 'muted').name()}"
    body = f'<div style="{style}">{html.escape(text)}</div>' if text else ""
    return f"<tr><td{cell}>{heading}{body}</td></tr>"
