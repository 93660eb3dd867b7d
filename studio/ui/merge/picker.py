"""A searchable list of books, folders or tiers."""

from collections.abc import Iterable

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt
from PySide6.QtWidgets import QWidget

from studio.ui.theme.symbols import TIERS
from studio.ui.widgets.basics import key_pressed, label
from studio.ui.widgets.dialogs import Dialog, answer_of
from studio.ui.widgets.sorted_table import Column, SortedTable
from studio.ui.widgets.text import search_box
from studio.workflows.tree.destinations import Destination

_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class DestinationPicker(Dialog):
    def __init__(self, parent: QWidget, prompt: str, verb: str, destinations: Iterable[Destination]) -> None:
        super().__init__(parent, verb, 560)
        self._destinations = list(destinations)
        self.search = search_box("Search the destinations")
        self.table: SortedTable[Destination] = SortedTable("Destinations", lambda each: each)
        name = Column[Destination]("Name", lambda each: each.name, symbol=_symbol)
        note = Column[Destination](
            "In", lambda each: each.note, widest="Character, Global", role=lambda _: "muted"
        )
        self.table.show_columns([name, note])
        self.table.horizontalHeader().hide()
        self.nothing = label("Nothing has all these words.", "muted")
        self.confirm = self.add_accept(verb)
        self.fill(label(prompt, "strong", wrap=True), self.search, self.nothing, self.table, grow=self.table)
        self.resize(560, 460)
        self.search.textChanged.connect(self._filter)
        self.search.installEventFilter(self)
        self.table.doubleClicked.connect(self.accept)
        self.search.setFocus()
        self._filter()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return key_pressed(event) in _LIST_KEYS and QCoreApplication.sendEvent(self.table, event)

    def _filter(self) -> None:
        words = self.search.text().casefold().split()
        found = [d for d in self._destinations if all(w in f"{d.name} {d.note}".casefold() for w in words)]
        self.table.clearSelection()
        self.table.show_items(found, or_first=True)
        self.nothing.setVisible(not found)
        self.confirm.setEnabled(bool(found))


async def ask_destination(
    parent: QWidget, prompt: str, verb: str, destinations: Iterable[Destination]
) -> Destination | None:
    picker = DestinationPicker(parent, prompt, verb, destinations)
    return picker.table.current if await answer_of(picker) else None


def _symbol(destination: Destination) -> tuple[str, str]:
    if destination.tier:
        return TIERS[destination.tier].icon, TIERS[destination.tier].color
    return "folder-simple" if destination.spot and destination.spot.folder_id else "book", "muted"
