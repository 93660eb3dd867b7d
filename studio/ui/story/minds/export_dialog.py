"""A mind as Infinite Worlds tracked items: to copy field by field, to save, or to merge into a world."""

import asyncio
import json
import re

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QListWidget, QWidget

from studio.common.errors import StudioError
from studio.continuity.records import Mind
from studio.formats.stories import tracked_items
from studio.ui import settings
from studio.ui.core.session import Session
from studio.ui.widgets.basics import STRETCH, button, label, row
from studio.ui.widgets.dialogs import Dialog, ask_files, ask_save_path, show_error
from studio.ui.widgets.figures import segments
from studio.ui.widgets.text import TextBox

_FIELDS = {
    "name": "Name",
    "variableName": "Variable name",
    "dataType": "Data type",
    "visibility": "Visibility",
    "description": "Description",
    "updateInstructions": "Update instructions",
    "formatExample": "Format example",
    "formatSchema": "Format schema",
    "enforceFormat": "Enforce format",
    "autoUpdate": "Update automatically",
}


class MindExportDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, mind: Mind) -> None:
        super().__init__(parent, "Export to Infinite Worlds", 760)
        self._mind, self._items = mind, tracked_items.tracked_items(mind)
        self.tabs = segments("Tracked item", ("1  Background Mindspace", "2  Immediate Impressions"))
        self.fields = QListWidget()
        self.fields.setAccessibleName("Fields")
        self.fields.ensurePolished()  # or its rows are measured without their padding
        self.fields.addItems(list(_FIELDS.values()))
        self.fields.setFixedWidth(180)
        self.value = TextBox("The field’s value")
        self.value.setReadOnly(True)
        self.value.setMinimumHeight(290)
        self.outcome = label(look="muted", wrap=True)
        for text, work in (("Merge into a world file…", self._merge), ("Save both items…", self._save)):
            command = button(text, lambda work=work: session.tasks.start(work()))  # type: ignore[misc]
            self.buttons.addButton(command, self.buttons.ButtonRole.ResetRole)
        self.add_accept("Done", cancel=False)
        body = row(self.fields, self.value, grow=self.value)
        self.fill(
            label(
                "These two tracked items make the model keep this mind as you play. They start empty. "
                "If you copy them by hand, keep the mindspace above the impressions.",
                "muted",
                wrap=True,
            ),
            row(self.tabs, STRETCH, button("Copy this field", self._copy, "copy")),
            body,
            self.outcome,
            grow=body,
        )
        self.tabs.currentChanged.connect(self._show_field)
        self.fields.currentRowChanged.connect(self._show_field)
        self.fields.itemActivated.connect(self._copy)
        self.fields.setCurrentRow(0)

    def _show_field(self) -> None:
        value = self._items[self.tabs.currentIndex()][list(_FIELDS)[self.fields.currentRow()]]
        self.value.show_text(value if isinstance(value, str) else json.dumps(value))

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.value.text())
        self.outcome.setText(f"Copied: {self.fields.currentItem().text()}.")

    async def _save(self) -> None:
        stem = " ".join([*re.findall(r"\w+", self._mind.name[:60]), "tracked items"])
        suggestion = f"{stem}.json"
        if path := await ask_save_path(self, "Save the tracked items", suggestion, "JSON"):
            try:
                backups = tracked_items.write_items(self._mind, path)
            except StudioError as error:
                show_error(self, "The tracked items were not saved", str(error))
                return
            self.outcome.setText(" ".join([f"Saved {path.name}.", *backups]))

    async def _merge(self) -> None:
        for path in await ask_files(self, "The exported world", "JSON (*.json)"):
            try:
                notices = await asyncio.to_thread(tracked_items.merge_into_world, self._mind, path)
            except StudioError as error:
                show_error(self, "The world was not changed", str(error))
                return
            settings.note_folder_of(path)
            done = f"{path.name} now has the two tracked items. Import it into Infinite Worlds."
            self.outcome.setText(" ".join([done, *(each.text for each in notices)]))
