"""One line on what the replay cannot predict."""

from PySide6.QtWidgets import QFrame

from studio.ui.live.replays import Replays
from studio.ui.widgets.basics import ElidedLabel, link_button, row, tooltip
from studio.ui.widgets.dialogs import show_details
from studio.ui.widgets.empty_state import IconBadge


class CaveatBar(QFrame):
    def __init__(self, replays: Replays) -> None:
        super().__init__()
        self._replays = replays
        self.text = ElidedLabel()
        self.more = link_button("", self._show_all)
        badge = IconBadge("warning", 15, "warning")
        self.setLayout(row(badge, self.text, self.more, margins=(14, 1, 8, 1), grow=self.text))
        self.setProperty("look", "warning")
        self.hide()
        replays.replayed.connect(self._refresh)

    def _refresh(self) -> None:
        caveats = self._replays.overview.caveats
        self.setVisible(bool(caveats))
        self.text.setText(caveats[0] if caveats else "")
        self.text.setToolTip(tooltip(self.text.text()))
        self.more.setText(f"Read all {len(caveats):,}" if len(caveats) > 1 else "Read")

    def _show_all(self) -> None:
        show_details(self, "What this replay could not predict or run", self._replays.overview.caveats)
