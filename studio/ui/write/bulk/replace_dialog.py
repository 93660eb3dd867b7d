"""Find and replace, with a preview."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QTableView, QWidget

from studio.common.english import counted, one_line
from studio.common.progress import in_thread
from studio.lore import fields
from studio.lore.entry import Entry
from studio.lore.field import Field
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.widgets.basics import STRETCH, ElidedLabel, captioned, check_box, restyle, row
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.dialogs import Dialog
from studio.ui.write.bulk.replace_preview import EXCERPT_COLUMN, ExcerptDelegate, ReplacementModel
from studio.workflows.write.replacing import Query, Replacement, find_replacements, replace_all

_PAUSE_MS = 150
_PLACES: dict[str, tuple[Field[Any], ...]] = {
    "Titles": (fields.TITLE,),
    "Keys": (fields.KEYS, fields.SECONDARY_KEYS),
    "Text": (fields.CONTENT,),
}


class ReplaceDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, selection: Sequence[Entry]) -> None:
        super().__init__(parent, "Find and replace", 860)
        self._session = session
        self._scopes = _scopes(session, selection)
        self.find_box, self.replace_box = QLineEdit(), QLineEdit()
        self.find_box.setAccessibleName("Find")
        self.replace_box.setAccessibleName("Replace with")
        self.match_case = check_box("Match letter case")
        self.whole_words = check_box("Whole words")
        self.is_regex = check_box(
            "Regex", "In the replacement, $1 is the first group and $& the whole match."
        )
        self.places = {name: check_box(name, checked=True) for name in _PLACES}
        self.scope = Chooser("Where to look")
        self.scope.setMinimumContentsLength(20)
        self.scope.offer([(name, name) for name in self._scopes], next(iter(self._scopes)))
        self.status = ElidedLabel(look="muted")
        self.preview = ReplacementModel(self)
        self.table = self._make_table()
        self.replace_button = self.buttons.addButton("Replace", self.buttons.ButtonRole.AcceptRole)
        self.replace_button.setDefault(True)
        self.buttons.addButton("Close", self.buttons.ButtonRole.RejectRole).setAutoDefault(False)
        self._job = LatestJob(
            self, session, self._search, self._show, fail=partial(self._show, []), delay_ms=_PAUSE_MS
        )
        self._lay_out()

        for box in (self.find_box, self.replace_box):
            box.textChanged.connect(self._restart)
        for tick in (self.match_case, self.whole_words, self.is_regex, *self.places.values()):
            tick.toggled.connect(self._restart)
        self.scope.chosen.connect(self._restart)
        self.preview.dataChanged.connect(self._count)
        self.table.doubleClicked.connect(self._open)
        self._show([])

    def done(self, result: int) -> None:
        self._job.stop()
        if result:
            edit = replace_all(self._session.library, self.preview.ticked())
            self._session.apply_and_offer_undo(
                edit, f"Replaced in {counted(len(edit.put), 'entry', 'entries')}."
            )
        super().done(result)

    def _make_table(self) -> QTableView:
        table = QTableView(showGrid=False, wordWrap=False)
        table.setAccessibleName("What would change")
        table.setModel(self.preview)
        table.setItemDelegateForColumn(EXCERPT_COLUMN, ExcerptDelegate(self.preview))
        table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        table.setTabKeyNavigation(False)
        table.setMinimumHeight(280)
        table.verticalHeader().hide()
        table.horizontalHeader().setStretchLastSection(True)
        table.horizontalHeader().setHighlightSections(False)
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        table.setColumnWidth(0, 210)
        table.setColumnWidth(1, 136)
        return table

    def _lay_out(self) -> None:
        form = captioned(("Find", self.find_box), ("Replace with", self.replace_box))
        options = (
            self.match_case,
            self.whole_words,
            self.is_regex,
            STRETCH,
            *self.places.values(),
            self.scope,
        )
        form.addLayout(row(*options, spacing=14), 2, 1)
        self.fill(form, self.table, self.status, grow=self.table)
        self.find_box.setFocus()

    def _restart(self) -> None:
        self.replace_button.setEnabled(False)  # what is shown is no longer what would be done
        self._job.restart()

    async def _search(self) -> list[Replacement]:
        query = Query(
            self.find_box.text(),
            self.replace_box.text(),
            self.is_regex.isChecked(),
            self.match_case.isChecked(),
            self.whole_words.isChecked(),
            tuple(field for name, tick in self.places.items() if tick.isChecked() for field in _PLACES[name]),
        )
        return await in_thread(partial(find_replacements, self._scopes[str(self.scope.value())], query))

    def _show(self, found: Sequence[Replacement], problem: str = "") -> None:
        self.preview.show_found(found)
        self._count()
        restyle(self.status, "look", "problem" if problem else "muted")
        if not found:
            self.status.setText(problem or ("No match." if self.find_box.text() else "Type what to find."))

    def _count(self) -> None:
        ticked = self.preview.ticked()
        matches = counted(sum(each.matches for each in ticked), "match", "matches")
        entries = counted(len({each.entry.id for each in ticked}), "entry")
        self.status.setText(
            f"{matches} in {entries}. Untick what should stay; double-click a row to open it."
        )
        self.replace_button.setEnabled(bool(ticked))

    def _open(self, index: QModelIndex) -> None:
        if index.column():
            self.reject()
            self._session.navigator.to_record.emit(self.preview.found[index.row()].entry.id)


def _scopes(session: Session, selection: Sequence[Entry]) -> dict[str, Sequence[Entry]]:
    """Returns the places to search, the likeliest first."""
    lorebooks = session.library.lorebooks()
    scopes: dict[str, Sequence[Entry]] = {}
    if len(selection) > 1:
        scopes[f"The {len(selection):,} selected entries"] = selection
    scopes["The whole project"] = [
        entry for lorebook in lorebooks for entry in lorebook.entries_in_tree_order()
    ]
    if selection:
        lorebook = session.library.lorebook(selection[0].book_id)
        scopes[f"The book “{one_line(lorebook.book.name, 30)}”"] = lorebook.entries_in_tree_order()
    if len(selection) == 1:
        scopes["The open entry"] = selection
    return scopes
