"""An entry's text as Markdown. HTML in it stays text, and nothing is ever fetched or opened."""

from functools import cache
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QPlainTextEdit, QScrollBar, QSplitter, QTextBrowser

from studio.ui.theme.zoom import TextZoom
from studio.ui.widgets.basics import delay

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_PAUSE_MS = 120
_WIDE, _LOW = 760, 200
_PLAIN = ("paragraph_open", "paragraph_close", "inline", "text", "softbreak", "hardbreak")
_STYLE = """
    h1 { font-size: x-large } h2 { font-size: large } h3, h4, h5, h6 { font-size: medium }
    table { border-collapse: collapse } td, th { border: 1px solid gray; padding: 3px 7px }
    pre { white-space: pre-wrap }
"""


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
    # As a link reference, a line of lore such as "[Name]: Ada" would vanish.
    return parser.disable(["image", "reference", "autolink"])


def looks_different(text: str) -> bool:
    """Tells whether the text has any Markdown that its preview would show."""
    tokens = (each for token in _parser().parse(text) for each in token.children or (token,))
    return any(each.type not in _PLAIN for each in tokens)


class Preview(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setPlaceholderText("The preview appears here.")
        self._text = ""
        self._leader: QScrollBar | None = None
        self._rendered: str | None = None
        self._timer = delay(self, _PAUSE_MS, self._render)
        self.setAccessibleName("Preview")
        TextZoom(self)
        self.setAcceptDrops(False)
        self.document().setDocumentMargin(10)
        self.document().setIndentWidth(20)
        self.document().setDefaultStyleSheet(_STYLE)

    def show_text(self, text: str, *, at_once: bool) -> None:
        self._text = text
        if at_once:
            self._render()
        else:
            self._timer.start()

    def scroll_with(self, leader: QScrollBar) -> None:
        self._leader = leader
        leader.valueChanged.connect(self._keep_in_step)

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        return b""

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._render()

    def _render(self) -> None:
        if self.isVisible() and self._text != self._rendered:
            self._rendered = self._text
            scrolled = self.verticalScrollBar().value()
            self.setHtml(_parser().render(self._text))
            self.verticalScrollBar().setValue(scrolled)
            self._keep_in_step()

    def _keep_in_step(self) -> None:
        if self._leader and (end := self._leader.maximum()):
            bar = self.verticalScrollBar()
            bar.setValue(round(bar.maximum() * self._leader.value() / end))


class TextAndPreview(QSplitter):
    """The two stand side by side where there is width to spare, or too little height to share."""

    def __init__(self, text: QPlainTextEdit, preview: Preview) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=10)
        self.setProperty("look", "gap")
        for index, (pane, stretch) in enumerate(((text, 3), (preview, 2))):
            self.addWidget(pane)
            self.setStretchFactor(index, stretch)
        self.setSizes([600, 400])
        preview.scroll_with(text.verticalScrollBar())

    def resizeEvent(self, event: QResizeEvent) -> None:
        side_by_side = self.width() >= _WIDE or self.height() < _LOW
        self.setOrientation(Qt.Orientation.Horizontal if side_by_side else Qt.Orientation.Vertical)
        super().resizeEvent(event)
