"""Asks where a book or card is going, and says beforehand what that format will lose."""

import asyncio
from dataclasses import replace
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
from studio.ui.files.forecasts import ForecastLine, accept, leave_for_travel
from studio.ui.live.travels import Travels
from studio.ui.widgets.basics import check_box, column, frame, label
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.text import TextBox
from studio.workflows.files.export_destinations import (
    DESTINATIONS,
    ExportDestination,
    FileKind,
    destination_for,
)
from studio.workflows.files.exporting import ExportPlan, card_holding, destination_of, kind_of, plan_export
from studio.workflows.files.file_notices import NOTHING_LOST, export_warnings
from studio.workflows.travel.deliveries import Delivery
from studio.workflows.travel.jobs import HostResult

_NAMED_AT_FIRST = 5


class ExportDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        travels: Travels,
        subject: Book | Card,
        earlier: FileLink | None,
    ) -> None:
        super().__init__(parent, "Export", 540)
        self._session, self._subject = session, subject
        self._preview = LatestJob(self, session, self._show_notices)
        self.forecast: HostResult | str = ""
        self.forecast_line = ForecastLine(lambda: leave_for_travel(self, session, self._delivery))
        self._forecasting = LatestJob(
            self, session, lambda: travels.forecast(self._delivery), self._show_forecast
        )
        library = session.library
        self.destination = Chooser("Where is it going?")
        self.advice = label(look="help", wrap=True)
        self.format = Chooser("File")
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
        self.notices.setFixedHeight(130)
        self.accept_button = self.add_accept("Export…")

        own_card = subject if isinstance(subject, Card) else card_holding(library, subject.id)
        wanted = ("card-v3", ".png") if own_card else ("world-info", ".json")
        destination = destination_for(wanted)
        if earlier and kind_of(earlier) in self._kinds(DESTINATIONS[-1]):
            wanted, destination = kind_of(earlier), destination_of(library, earlier)
        offered = [(each.name, each.label) for each in DESTINATIONS if self._kinds(each)]
        self.destination.offer(offered, destination.name)
        cards = [(card.id, card.name) for card in library.all(Card)]
        card = library.find(Card, earlier.card_id if earlier else None) or own_card
        self.card.offer([(None, "A new card, named after the book"), *cards], card.id if card else None)

        self._card_row = frame(column(label("Into the card"), self.card, spacing=3))
        heading = label(f"Export “{subject.name}”", "strong", wrap=True)
        notices = column(label(self.notices.accessibleName()), self.notices, spacing=3)
        choices = column(self.with_notes, self.without_unused, spacing=4)
        where = column(label(self.destination.accessibleName()), self.destination, self.advice, spacing=3)
        file = column(label(self.format.accessibleName()), self.format, spacing=3)
        self.fill(heading, where, file, self._card_row, choices, notices, self.forecast_line)
        self.destination.chosen.connect(lambda: self._offer_files(self.choice))
        self.with_notes.toggled.connect(self._refresh)
        self.without_unused.toggled.connect(self._refresh)
        self.format.chosen.connect(self._refresh)
        self.card.chosen.connect(self._refresh)
        self.finished.connect(self._preview.stop)
        self.finished.connect(self._forecasting.stop)
        self.accepted.connect(lambda: accept(session, self.forecast))
        self._offer_files(wanted)

    @property
    def choice(self) -> FileKind:
        value = self.format.value()
        assert isinstance(value, tuple)
        return value

    def plan(self, path: Path) -> ExportPlan:
        book_id = self._subject.id if isinstance(self._subject, Book) else None
        card_id = self.card.value()
        plan = plan_export(
            self._session.library,
            book_id,
            card_id if isinstance(card_id, str) else None,
            self.choice[0],
            path,
            ExportOptions(self.with_notes.isChecked(), self.without_unused.isChecked()),
        )
        return replace(plan, destination=self._destination.name)

    @property
    def _destination(self) -> ExportDestination:
        return next(each for each in DESTINATIONS if each.name == self.destination.value())

    @property
    def _delivery(self) -> Delivery:
        card_id = self.card.value()
        card_id = card_id if isinstance(card_id, str) else None
        return Delivery(
            self._subject.id, self._destination, self.choice, card_id, self.without_unused.isChecked()
        )

    def _kinds(self, destination: ExportDestination) -> dict[FileKind, str]:
        """A card without a book can go only into a card."""
        kinds = destination.kinds.items()
        return {kind: text for kind, text in kinds if isinstance(self._subject, Book) or _holds_card(kind)}

    def _offer_files(self, wanted: FileKind) -> None:
        """Keeps the kind of file, or else at least whether it is a card."""
        kinds = self._kinds(self._destination)
        best = max(kinds, key=lambda kind: (kind == wanted, _holds_card(kind) == _holds_card(wanted)))
        self.format.offer(kinds.items(), best)
        self.advice.setText(self._destination.advice)
        self._refresh()

    def _refresh(self) -> None:
        self._card_row.setVisible(isinstance(self._subject, Book))
        self._card_row.setEnabled(_holds_card(self.choice))
        self.notices.show_text("Checking…")
        self._preview.restart()
        self._forecasting.stop()
        self._show_forecast(f"{self._destination.label}: trying the open chat…")
        is_replayed = bool(self._destination.host) and isinstance(self._subject, Book)
        self.forecast_line.setVisible(is_replayed)
        if is_replayed:
            self._forecasting.restart()

    def _show_forecast(self, forecast: HostResult | str) -> None:
        self.forecast = forecast
        self.forecast_line.say(forecast)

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


def _holds_card(kind: FileKind) -> bool:
    return registry.format_named(kind[0]).holds_card
