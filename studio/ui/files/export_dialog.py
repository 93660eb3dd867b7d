"""Asks what to export a book or card as, and says beforehand what that format will lose."""

import asyncio
from pathlib import Path

from PySide6.QtWidgets import QWidget

from studio.common.errors import StudioError
from studio.formats import registry
from studio.formats.codec import ExportOptions
from studio.lore.book import Book
from studio.lore.card import Card
from studio.project.records import FileLink
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.widgets.basics import check_box, column, frame, label
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.text import TextBox
from studio.workflows.files.exporting import ExportPlan, card_holding, plan_export
from studio.workflows.files.file_notices import NOTHING_LOST, export_warnings

_NAMED_AT_FIRST = 5


class ExportDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, subject: Book | Card, earlier: FileLink | None
    ) -> None:
        super().__init__(parent, "Export", 540)
        self._session, self._subject = session, subject
        self._preview = LatestJob(self, session, self._show_notices)
        library = session.library
        self.format = Chooser("Format")
        self.card = Chooser("Card")
        self.with_notes = check_box(
            "Include notes", "Your Notes, and notes that came from a spreadsheet or another application."
        )
        self.without_unused = check_box(
            "Leave out what the model never reads",
            "Switched-off entries, entries without keys, and {{// comments}}.",
            checked=bool(earlier and earlier.without_unused),
        )
        self.notices = TextBox("What to know about this format")
        self.notices.setReadOnly(True)
        self.notices.setFont(self.font())
        self.notices.setFixedHeight(170)
        self.accept_button = self.add_accept("Export…")

        formats = [each for each in registry.export_formats() if each.holds_card or isinstance(subject, Book)]
        options = [
            ((each.name, ending), f"{each.label} ({ending})" if ending else each.label)
            for each in formats
            for ending in each.endings
        ]
        own_card = subject if isinstance(subject, Card) else card_holding(library, subject.id)
        usual = ("card-v3", ".png") if own_card else ("world-info", ".json")
        wanted = (earlier.format, Path(earlier.path).suffix.lower()) if earlier else usual
        wanted = (wanted[0], "") if (wanted[0], "") in dict(options) else wanted  # a folder has no ending
        self.format.offer(options, wanted if wanted in dict(options) else usual)
        cards = [(card.id, card.name) for card in library.all(Card)]
        card = library.find(Card, earlier.card_id if earlier else None) or own_card
        self.card.offer([(None, "A new card, named after the book"), *cards], card.id if card else None)

        self._card_row = frame(column(label("Into the card"), self.card, spacing=3))
        heading = label(f"Export “{subject.name}”", "strong", wrap=True)
        notices = column(label(self.notices.accessibleName()), self.notices, spacing=3)
        choices = column(self.with_notes, self.without_unused, spacing=4)
        self.fill(heading, column(label("Format"), self.format, spacing=3), self._card_row, choices, notices)
        self.with_notes.toggled.connect(self._refresh)
        self.without_unused.toggled.connect(self._refresh)
        self.format.chosen.connect(self._refresh)
        self.card.chosen.connect(self._refresh)
        self.finished.connect(self._preview.stop)
        self._refresh()

    @property
    def choice(self) -> tuple[str, str]:
        """Returns the format's name, and the file's ending."""
        value = self.format.value()
        assert isinstance(value, tuple)
        return value

    def plan(self, path: Path) -> ExportPlan:
        book_id = self._subject.id if isinstance(self._subject, Book) else None
        card_id = self.card.value()
        return plan_export(
            self._session.library,
            book_id,
            card_id if isinstance(card_id, str) else None,
            self.choice[0],
            path,
            ExportOptions(self.with_notes.isChecked(), self.without_unused.isChecked()),
        )

    def _refresh(self) -> None:
        self._card_row.setVisible(isinstance(self._subject, Book))
        self._card_row.setEnabled(registry.format_named(self.choice[0]).holds_card)
        self.notices.show_text("Checking…")
        self._preview.restart()

    async def _show_notices(self) -> None:
        plan = self.plan(Path(f"export{self.choice[1]}"))
        try:
            rendered = await asyncio.to_thread(plan.render)
            notices = export_warnings(self._session.library, plan, rendered) or [NOTHING_LOST]
            # Long lists of names go last, or the first would push the other warnings out of sight.
            lines = [notice.naming(_NAMED_AT_FIRST) for notice in notices]
            lines += [f"In full: {notice}" for notice in notices if len(notice.entries) > _NAMED_AT_FIRST]
        except StudioError as error:
            lines = [str(error)]
        self.notices.show_text("\n\n".join(lines))
