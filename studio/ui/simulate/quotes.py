"""Sentences from the chat or from entries, each of which leads to where it stands."""

from collections.abc import Sequence
from html import escape

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QLabel

from studio.analysis.evidence import Quote
from studio.ui.core.session import Session


class Quotes(QLabel):
    def __init__(self, session: Session) -> None:
        super().__init__(wordWrap=True)
        self._navigator = session.navigator
        self.quotes: Sequence[Quote] = ()
        self.setAccessibleName("Sentences")
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setMinimumWidth(1)  # or one long word would widen the window
        flags = Qt.TextInteractionFlag
        self.setTextInteractionFlags(flags.LinksAccessibleByMouse | flags.LinksAccessibleByKeyboard)
        self.linkActivated.connect(self._follow)

    def show_quotes(self, quotes: Sequence[Quote]) -> None:
        self.quotes = quotes
        self.setText(
            "".join(
                f'<p style="margin: 0 0 7px"><a href="{number}" style="text-decoration: none">'
                f"{escape(each.where)}</a>&nbsp; "
                f"{each.html}</p>"
                for number, each in enumerate(quotes)
            )
        )
        self.setVisible(bool(quotes))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and (text := self.text()):
            self.clear()  # a link gets its colour when the text is set
            self.setText(text)

    def _follow(self, number: str) -> None:
        quote = self.quotes[int(number)]
        self._navigator.to_record.emit(quote.record_id)
        self._navigator.to_passage.emit(quote.record_id, *quote.span)
