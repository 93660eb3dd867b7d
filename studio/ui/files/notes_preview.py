"""Shows the entries that notes would become, before anything is made."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from studio.common.english import counted, one_line
from studio.common.progress import in_thread
from studio.formats.notes.choices import Cut
from studio.formats.notes.note import FOLDER
from studio.lore import fields
from studio.lore.entry import Entry
from studio.tokens import catalog
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.widgets.basics import STRETCH, ElidedLabel, check_box, label, link_button, row
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.dialogs import WideDialog, show_details, side_by_side
from studio.ui.widgets.sorted_table import Column, SortedTable
from studio.ui.widgets.text import TextBox
from studio.workflows.files.importing import ReadFile
from studio.workflows.files.notes_import import Recipe
from studio.workflows.wording import token_figure

_CUTS = (
    (Cut.AUTO, "Automatic"),
    (Cut.LEVEL_1, "At the top headings"),
    (Cut.LEVEL_2, "At two levels of headings"),
    (Cut.LEVEL_3, "At three levels of headings"),
    (Cut.HEADINGS, "At every heading"),
    (Cut.LINES, "At “Name: text” lines"),
    (Cut.NONE, "Nowhere: make one entry"),
)


class PreviewRow(NamedTuple):
    entry: Entry
    folder: str
    tokens: int


def rows_of(file: ReadFile, recipe: Recipe) -> list[PreviewRow]:
    """It is slow, and can run on any thread."""
    lorebook, count = file.contents.lorebooks[0], recipe.count
    return [
        PreviewRow(
            each, " › ".join(f.name for f in lorebook.folder_path(each)), count(each.get(fields.CONTENT))
        )
        for each in lorebook.entries_in_tree_order()
    ]


class NotesPreview(WideDialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        read: Callable[[Recipe], ReadFile],
        recipe: Recipe,
        budget: int,
    ) -> None:
        super().__init__(parent, "Import notes")
        self.recipe, self._read, self._budget = recipe, read, budget
        self.heading, self.warning = ElidedLabel("", "heading"), label(wrap=True)
        self.cut, self._cut_label = Chooser("Where to cut"), label("Where to cut")
        self.cut.offer(_CUTS, recipe.cut)
        self.cut.setMinimumWidth(230)
        self.split = check_box("Split long entries", "The parts get the same keys.")
        self.linked = check_box(
            "Keep the folder linked",
            "When its files change, you can review the changes. Lore Studio never writes into it.",
            checked=True,
        )
        self.details = link_button("", self._show_notices)
        self.table: SortedTable[PreviewRow] = SortedTable("Entries", lambda each: each.entry.id)
        self.table.show_columns(self._columns())
        self.text = TextBox("The entry’s text")
        self.text.setReadOnly(True)
        self.confirm = self.add_accept("Import")
        self._reading = LatestJob(self, session, self._read_again, fail=self.warning.setText)
        panes = side_by_side(self.table, self.text, (640, 2), (380, 1))
        self.fill(
            self.heading,
            row(self._cut_label, self.cut, self.linked, STRETCH, self.details, spacing=10),
            panes,
            row(self.warning, self.split, spacing=10, grow=self.warning),
            grow=panes,
        )
        self.finished.connect(self._reading.stop)
        self.table.picked.connect(self._show_text)
        self.cut.chosen.connect(lambda cut: self._change(cut=cut))
        self.split.toggled.connect(lambda is_on: self._change(most_tokens=budget * is_on))

    def show_file(self, file: ReadFile, rows: list[PreviewRow]) -> None:
        self.file, is_folder = file, file.contents.format == FOLDER.name
        self.heading.setText(f"Preview of “{one_line(file.path.name, 60)}”")
        self.cut.setHidden(is_folder)
        self._cut_label.setHidden(is_folder)
        self.linked.setVisible(is_folder)
        self.details.setText(f"Show {counted(len(file.contents.notices), 'notice')}")
        self.details.setVisible(bool(file.contents.notices))
        self.table.show_items(rows, or_first=True)
        self.table.hide_column("Folder", not any(each.folder for each in rows))
        self._show_text()
        too_long = sum(map(self._is_too_long, rows))
        self.warning.setText(
            f"Too long for the budget of {self._budget:,} tokens: {counted(too_long, 'entry')}."
            if too_long
            else f"Each entry fits the budget of {self._budget:,} tokens."
        )
        self.split.setVisible(bool(too_long or self.recipe.most_tokens))
        self.confirm.setText(f"Import {counted(len(rows), 'entry')}")
        self.confirm.setEnabled(bool(rows))

    def _columns(self) -> list[Column[PreviewRow]]:
        is_estimate = catalog.is_estimate(self.recipe.tokenizer)
        return [
            Column("Entry", lambda each: each.entry.label),
            Column("Folder", lambda each: each.folder, widest="People › Sailors", role=lambda _: "muted"),
            Column(
                "Keys",
                lambda each: ", ".join(each.entry.get(fields.KEYS)) or "No keys",
                role=lambda each: "text" if each.entry.get(fields.KEYS) else "warning",
            ),
            Column(
                "Tokens",
                lambda each: (
                    "⚠ " * self._is_too_long(each) + token_figure(each.tokens, estimated=is_estimate)
                ),
                number=lambda each: each.tokens,
                widest="⚠ 100,000",
                role=lambda each: "warning" if self._is_too_long(each) else "text",
            ),
        ]

    def _is_too_long(self, each: PreviewRow) -> bool:
        return each.tokens >= self._budget

    def _show_text(self) -> None:
        entry = self.table.current.entry if self.table.current else None
        text, notes = (entry.get(each) if entry else "" for each in (fields.CONTENT, fields.NOTES))
        self.text.show_text(
            f"{text}\n\n\nPrivate notes, which the model never sees:\n{notes}" if notes else text
        )

    def _show_notices(self) -> None:
        show_details(self, "What was left out or repaired", list(map(str, self.file.contents.notices)))

    def _change(self, **changes: object) -> None:
        self.recipe = replace(self.recipe, **changes)  # type: ignore[arg-type]
        self.confirm.setEnabled(False)
        self._reading.restart()

    async def _read_again(self) -> None:
        recipe = self.recipe
        file = await in_thread(lambda _: self._read(recipe))
        self.show_file(file, await in_thread(lambda _: rows_of(file, recipe)))
