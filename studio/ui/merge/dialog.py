"""The dialogs that ask where to merge or move, and which differences to merge."""

from collections.abc import Iterable
from dataclasses import replace
from enum import Enum, auto

from PySide6.QtWidgets import QWidget

from studio.common.english import counted, one_line
from studio.common.errors import StudioError
from studio.lore.book import Book
from studio.ui.core.session import Session
from studio.ui.diff.review import Review
from studio.ui.theme.symbols import TIERS
from studio.ui.widgets.basics import ElidedLabel, label
from studio.ui.widgets.dialogs import Dialog, WideDialog, answer_of
from studio.ui.widgets.item_views import ListKeys
from studio.ui.widgets.sorted_table import Column, SortedTable
from studio.ui.widgets.text import search_box
from studio.ui.widgets.waiting import watch_if_slow
from studio.workflows.files.exporting import ExportPlan, plan_export
from studio.workflows.files.importing import ReadFile, read_for_import
from studio.workflows.files.reimport import Update, compare_lone_card, find_update, lone_card_edit, update_of
from studio.workflows.merge.book_diff import BookDiff
from studio.workflows.tree.destinations import Destination

_SEPARATE = 2


class MergeOutcome(Enum):
    SEPARATE = auto()  # the file is to be imported as usual
    KNOWN = auto()
    MERGED = auto()
    CANCELLED = auto()


class MergeDialog(WideDialog):
    def __init__(self, parent: QWidget, heading: str, advice: str, both: BookDiff, verb: str = "") -> None:
        """If the dialog has a verb of its own, it can be accepted with nothing ticked."""
        super().__init__(parent, "Merge")
        self._verb = verb
        self.review = Review()
        self.merge = self.add_accept(verb)
        self.fill(
            ElidedLabel(heading, "heading"), label(advice, "muted", wrap=True), self.review, grow=self.review
        )
        self.review.ticks_changed.connect(self._count)
        self.review.show_differences(both.differences)
        self.review.setFocus()

    def _count(self) -> None:
        ticked = len(self.review.rows.ticked)
        self.merge.setText(self._verb or f"Merge {counted(ticked, 'change')}")
        self.merge.setEnabled(bool(ticked or self._verb))


async def offer_merge(
    parent: QWidget, session: Session, file: ReadFile, *, even_if_known: bool
) -> MergeOutcome:
    """Lets the user merge an imported file, if it is another version of a book that is here."""
    if not even_if_known and (lone := compare_lone_card(session.library, file)):
        return await _offer_card(parent, session, file, lone)
    if (update := find_update(session.project, file)) is None:
        return MergeOutcome.SEPARATE
    update, both = await _compared(parent, session, update)
    book = update.mine.book
    if update.is_known(both) and not even_if_known:
        session.navigator.to_record.emit(book.id)
        return MergeOutcome.KNOWN
    if both.reads_the_same and (update.is_known(both) or not update.links):
        return MergeOutcome.SEPARATE
    heading = f"{file.path.name} is another version of “{one_line(book.name, 60)}”"
    advice = (
        "Tick what you want from the file. Whatever would delete or overwrite your own work is left unticked."
    )
    dialog = MergeDialog(parent, heading, advice, both)
    separately = "Import as a separate card" if update.cards else "Import as a separate book"
    dialog.add_button(separately, lambda: dialog.done(_SEPARATE), aside=True)
    answer = await answer_of(dialog)
    if answer == _SEPARATE:
        return MergeOutcome.SEPARATE
    chosen = dialog.review.ticked
    if not (answer and await session.apply(update.edit(session.library, both, chosen))):
        return MergeOutcome.CANCELLED
    session.navigator.to_record.emit(book.id)
    return MergeOutcome.MERGED


async def _offer_card(parent: QWidget, session: Session, file: ReadFile, both: BookDiff) -> MergeOutcome:
    if not (both.differences and both.cards):
        return MergeOutcome.KNOWN
    heading = f"{file.path.name} is another version of “{one_line(both.mine.book.name, 60)}”"
    dialog = MergeDialog(parent, heading, "Tick the change to take the card from the file.", both)
    dialog.add_button("Import as a separate card", lambda: dialog.done(_SEPARATE), aside=True)
    if (answer := await answer_of(dialog)) == _SEPARATE:
        return MergeOutcome.SEPARATE
    is_merged = answer and await session.apply(lone_card_edit(session.library, file, both.cards))
    return MergeOutcome.MERGED if is_merged else MergeOutcome.CANCELLED


async def merge_before_export(parent: QWidget, session: Session, plan: ExportPlan) -> ExportPlan | None:
    """Takes in what another program did to the file. Gives the export to go on with, if any."""
    file = await watch_if_slow(parent, f"Reading {plan.path.name}…", lambda: read_for_import(plan.path))
    if len(file.contents.lorebooks) != 1:
        raise StudioError(
            f"{plan.path.name}: it no longer has exactly one lorebook, so there is nothing to merge."
        )
    update, both = await _compared(parent, session, update_of(session.project, plan.subject_id, file))
    advice = (
        "Tick what you want from the file. The export then replaces it, and what you left unticked is gone."
    )
    dialog = MergeDialog(parent, f"What {plan.path.name} has now", advice, both, "Merge and export")
    library, card = session.library, plan.export.card
    if not (
        await answer_of(dialog) and await session.apply(update.edit(library, both, dialog.review.ticked))
    ):
        return None
    merged = plan_export(library, plan.subject_id, card.id if card else None, plan.format.name, plan.path)
    return replace(
        merged, export=replace(merged.export, ending=plan.export.ending, options=plan.export.options)
    )


async def _compared(parent: QWidget, session: Session, update: Update) -> tuple[Update, BookDiff]:
    """Starts over if the book is edited meanwhile."""
    while True:
        book = update.mine.book
        both = await watch_if_slow(
            parent, f"Comparing {update.file.path.name} with “{book.name}”…", update.compare
        )
        if session.library.find(Book, book.id) is None:
            raise StudioError(
                f"{update.file.path.name}: “{book.name}” was deleted while the two were compared."
            )
        if session.library.lorebook(book.id) is update.mine:
            return update, both
        update = update_of(session.project, book.id, update.file)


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
        ListKeys(self.search, self.table)
        self.table.doubleClicked.connect(self.accept)
        self.search.setFocus()
        self._filter()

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
