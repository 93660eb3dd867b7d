"""Says once what the replay cannot predict."""

from PySide6.QtWidgets import QFrame

from studio.common.english import one_line
from studio.ui.live.replays import Replays
from studio.ui.widgets.basics import label, link_button, row
from studio.ui.widgets.dialogs import show_details
from studio.ui.widgets.empty_state import IconBadge

_LONGEST = 160  # characters; the link shows the rest


class CaveatBar(QFrame):
    def __init__(self, replays: Replays) -> None:
        super().__init__()
        self._replays = replays
        self.text = label(wrap=True)
        self.more = link_button("", self._show_all)
        badge = IconBadge("warning", 15, "warning")
        self.setLayout(row(badge, self.text, self.more, margins=(14, 3, 8, 3), grow=self.text))
        self.setProperty("look", "warning")
        self.hide()
        replays.replayed.connect(self._refresh)

    def _refresh(self) -> None:
        caveats = self._replays.overview.caveats
        self.setVisible(bool(caveats))
        self.text.setText(one_line(caveats[0], _LONGEST) if caveats else "")
        self.more.setText(f"Read all {len(caveats):,}" if len(caveats) > 1 else "Read")

    def _show_all(self) -> None:
        show_details(self, "What this replay could not predict or run", self._replays.overview.caveats)
