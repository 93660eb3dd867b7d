"""A strip that reports what just happened, without getting in the way."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton, QWidget

from studio.common.english import counted
from studio.ui.theme.direction import as_sentences
from studio.ui.theme.icons import icon
from studio.ui.widgets.basics import Handler, delay, label, link_button, restyle, row, tool_button, tooltip
from studio.ui.widgets.dialogs import show_details
from studio.ui.widgets.empty_state import IconBadge
from studio.ui.widgets.floating import Floating

_SHOWN_MS, _AT_REST_MS = 6500, 1500
_SYMBOLS = {
    "info": ("info", "accent"),
    "warning": ("warning", "warning"),
    "error": ("warning-octagon", "danger"),
}
_REMINDERS = {"info": "Message", "warning": "Warning", "error": "Error"}


@dataclass(frozen=True)
class BannerMessage:
    text: str
    details: Sequence[str] = ()
    is_error: bool = False
    offer: tuple[str, Handler] | None = None  # a button's text, and what it does
    fleeting: bool = False  # leaves no reminder, even with an offer
    is_routine: bool = False  # the details tell what was done, and warn of nothing


class Banner(Floating):
    def __init__(self, page: QWidget) -> None:
        super().__init__(page, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignHCenter, 105)
        self.news = BannerMessage("")
        self.text = label(wrap=True)
        self.details_button = link_button("", lambda: show_details(self, self.news.text, self.news.details))
        self.offer_button = link_button("", self._take_offer)
        self._badge = IconBadge("info", 18)
        self.expiry = delay(self, _SHOWN_MS, self._expire)
        self.reminder = link_button("", lambda: self.announce(self.news))  # its owner places it
        self.reminder.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.reminder.hide()
        self._must_be_read = False
        parts = (
            self._badge,
            self.text,
            self.details_button,
            self.offer_button,
            tool_button("x", "Close", self.hide),
        )
        self.setLayout(row(*parts, margins=(14, 6, 8, 6), grow=self.text))

    def announce(self, news: BannerMessage) -> None:
        self.news = news
        look = "error" if news.is_error else "warning" if news.details and not news.is_routine else "info"
        restyle(self, "look", look)
        self._badge.show_icon(*_SYMBOLS[look])
        self.text.setText(as_sentences(news.text))
        self.details_button.setText(
            "Details" if news.is_routine else f"Read {counted(len(news.details), 'notice')}"
        )
        self.details_button.setVisible(bool(news.details))
        self.offer_button.setText(news.offer[0] if news.offer else "")
        self.offer_button.setVisible(news.offer is not None)
        self.show()
        self.fit()
        self.reminder.hide()
        self.reminder.setText(_REMINDERS[look])
        self.reminder.setIcon(icon(*_SYMBOLS[look]))
        self.reminder.setToolTip(tooltip(news.text))
        self._must_be_read = look != "info" or not (news.fleeting or news.offer is None)
        self.expiry.start(_SHOWN_MS)

    def _expire(self) -> None:
        """It covers the foot of the page, so what must not be missed waits behind the reminder."""
        if self.underMouse() or any(each.hasFocus() for each in self.findChildren(QToolButton)):
            self.expiry.start(_AT_REST_MS)
        elif not self.isHidden():
            self.hide()
            self.reminder.setVisible(self._must_be_read)

    def _take_offer(self) -> None:
        self.hide()
        if self.news.offer:
            self.news.offer[1]()
