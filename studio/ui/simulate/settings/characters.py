"""Editors of the settings that name characters: their notes, their tags, and lists of cards."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from studio.common.english import one_line
from studio.formats.io.json_text import text_at
from studio.lore.field import Field, Kind
from studio.lore.record import JsonObject
from studio.ui.core.session import Session
from studio.ui.widgets.basics import STRETCH, check_box, column, frame, label, row
from studio.ui.widgets.chips import KeyChips
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.widgets.field_editors import FieldEditor
from studio.ui.widgets.list_editor import ListEditor, item_field
from studio.workflows.simulate import profiles

# fmt: off
_CARD = item_field("name", Kind.CHOICE, "Character", "The note applies when this character replies.", "")
_PLACE = item_field(
    "position", Kind.CHOICE, "Goes", "Where it goes, relative to the chat’s note.", 0,
    choices=((0, "In place of the note"), (1, "Before the note"), (2, "After the note")),
)
_NOTE = item_field("prompt", Kind.TEXT, "Text", "It can use macros and outlets.", "")
# fmt: on


class NotesEditor(ListEditor):
    noun, has_order = "note", False
    lines = ((_CARD, _PLACE), (_NOTE,))

    def __init__(self, session: Session) -> None:
        advice = "Add one to replace the note, or add to it, when that character replies."
        super().__init__(EmptyState("note", "No character has a note", advice))
        self._session = session

    def new_item(self) -> JsonObject:
        cards, taken = list(self._cards()), {text_at(each, _CARD.name) for each in self.items}
        name = next((each for each in cards if each not in taken), cards[0])
        return {"name": name, "prompt": "", "useChara": True, "position": 0}

    def title_of(self, item: JsonObject) -> str:
        return text_at(item, _CARD.name)

    def is_on(self, item: JsonObject) -> bool:
        return bool(item.get("useChara"))

    def switched(self, item: JsonObject, *, on: bool) -> JsonObject:
        return {**item, "useChara": on}

    def show_item(self, item: JsonObject) -> None:
        super().show_item(item)
        name = self.title_of(item)
        self.editors[_CARD.name].control.offer(({name: name} | self._cards()).items(), name)

    def _cards(self) -> dict[str, str]:
        return profiles.card_names(self._session.library, self._session.resolved, ending="")


class CardsEditor(FieldEditor):
    """Ticks cards. Where the field allows None, that stands for every card."""

    def __init__(self, field: Field[Any], session: Session) -> None:
        super().__init__(field)
        self._session = session
        self._files: list[str] = []
        self._ticked: list[str] = []
        self.every = check_box("Every card")
        self.control = QListWidget()
        self.control.setAccessibleName(field.label)
        listing = frame(row(self.control, margins=4), "card")
        heading = row(label(field.label), STRETCH, self.every)
        self.setLayout(column(heading, listing, self.help, spacing=3, grow=listing))
        self.every.setVisible(field.default is None)
        self.every.clicked.connect(lambda every: self.edited.emit(None if every else self._files))
        self.control.itemChanged.connect(self._tick)

    def show_value(self, value: Any) -> None:
        names = profiles.card_names(self._session.library, self._session.resolved)
        self._ticked = list(names if value is None else value)
        self.every.setChecked(value is None)
        self.control.setEnabled(value is not None)
        with QSignalBlocker(self.control):
            if list(names) != self._files:
                self._files = list(names)
                self.control.clear()
                self.control.addItems([one_line(name, 80) for name in names.values()])
            for number, file in enumerate(self._files):
                self.control.item(number).setCheckState(Qt.CheckState(2 * (file in self._ticked)))

    def _tick(self, item: QListWidgetItem) -> None:
        file = self._files[self.control.row(item)]
        others = [each for each in self._ticked if each != file]
        self.edited.emit([*others, file] if item.checkState() == Qt.CheckState.Checked else others)


class TagsEditor(QWidget):
    edited = Signal(object)  # settings, by name

    def __init__(self, field: Field[Any], session: Session) -> None:
        super().__init__()
        self._session = session
        self.card = Chooser("Whose tags")
        self.tags = KeyChips("Tags", "Add a tag", live=False)
        parts = (label(field.label), self.card, self.tags, label(field.help, "help", wrap=True), STRETCH)
        self.setLayout(column(*parts, spacing=3))
        self.card.chosen.connect(lambda: self.refresh())
        self.tags.edited.connect(self._report)

    def refresh(self) -> None:
        resolved = self._session.resolved
        names = profiles.card_names(self._session.library, resolved)
        chosen = str(self.card.value()) if self.card.value() in names else next(iter(names))
        tags = {file: profiles.tags_of(resolved.profile, file) for file in names}
        listed = (f"{name}: {', '.join(tags[file])}" if tags[file] else name for file, name in names.items())
        self.card.offer(zip(names, listed, strict=True), chosen)
        self.tags.show_keys(tags[chosen])

    def _report(self, names: list[str]) -> None:
        self.edited.emit(profiles.tagging(self._session.resolved.profile, str(self.card.value()), names))
