"""The hosts that the project is published for."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from studio.common.english import listed
from studio.hosts.registry import HOSTS
from studio.ui.core.session import Session
from studio.ui.widgets.basics import STRETCH, check_box, label, link_button, row
from studio.workflows.travel.published import publish_for, published_hosts, suggested_hosts

_HINT = "Problems reports what breaks in each ticked host, and the tuner makes tests pass in all of them."


class HostsBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.boxes = {name: check_box(host.label, _HINT) for name, host in HOSTS.items()}
        for name, box in self.boxes.items():
            box.clicked.connect(lambda is_on, name=name: self._choose([name], is_on))
        self.suggestion = link_button("", lambda: self._choose(suggested_hosts(session.library), True))
        self.setLayout(
            row(label("Published for"), *self.boxes.values(), self.suggestion, STRETCH, spacing=14)
        )
        session.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _choose(self, hosts: list[str], is_on: bool) -> None:
        self._session.apply(publish_for(self._session.library, hosts, is_on=is_on))

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        named, suggested = published_hosts(self._session.library), suggested_hosts(self._session.library)
        for name, box in self.boxes.items():
            box.setChecked(name in named)
        labels = listed([HOSTS[name].label for name in suggested], most=len(HOSTS))
        self.suggestion.setText(f"Tick {labels}, as in your exports")
        self.suggestion.setVisible(bool(suggested))
