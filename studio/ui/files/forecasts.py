"""Says before an export how the book will behave on its host."""

import asyncio
from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from studio.common.progress import Progress
from studio.project.records import FileLink
from studio.ui.core.session import Session, ViewState
from studio.ui.live.travels import Travels
from studio.ui.widgets.basics import Handler, label, link_button, row
from studio.ui.widgets.dialogs import Dialog, answer_of
from studio.ui.widgets.empty_state import IconBadge
from studio.ui.widgets.waiting import watch_future
from studio.workflows.travel.deliveries import Delivery, delivery_of
from studio.workflows.travel.jobs import HostResult

_ACCEPTED = ViewState[list[str]]("accepted-differences", [])
_UNNOTICED_SECONDS = 1


class ForecastLine(QWidget):
    def __init__(self, show_view: Handler) -> None:
        super().__init__()
        self._badge, self.text = IconBadge("hourglass"), label(wrap=True)
        self.link = link_button("Show", show_view)
        self.link.setToolTip("Closes this, and opens the Travel view. Nothing is written.")
        self.setLayout(row(self._badge, self.text, self.link, spacing=6, grow=self.text))

    def say(self, forecast: HostResult | str) -> None:
        if isinstance(forecast, str) or not (forecast.reached or forecast.refusals):
            self._badge.show_icon("info")
        else:
            self._badge.show_icon(
                *(("warning-circle", "warning") if _marks(forecast) else ("check-circle", "good"))
            )
        self.text.setText(forecast if isinstance(forecast, str) else forecast.sentence)
        self.link.setVisible(
            isinstance(forecast, HostResult) and bool(forecast.differences or _marks(forecast))
        )


def leave_for_travel(dialog: Dialog, session: Session, delivery: Delivery) -> None:
    dialog.reject()
    session.navigator.to_travel.emit(delivery)


def accept(session: Session, *forecasts: HostResult | str) -> None:
    """Remembers differences that the user has seen, so that Publish does not ask about them again."""
    known = session.recall(_ACCEPTED)
    if new := set().union(*map(_marks, forecasts)).difference(known):
        session.remember(_ACCEPTED, [*known, *sorted(new)])


async def may_publish(
    window: QWidget, session: Session, travels: Travels, targets: Sequence[FileLink]
) -> bool:
    """Asks only if a target has a difference that the user has not yet accepted."""
    deliveries = [each for link in targets if (each := delivery_of(session.library, link)).destination.host]
    forecasts = await _forecasts(window, travels, deliveries) if deliveries else []
    if set().union(*map(_marks, forecasts)).issubset(session.recall(_ACCEPTED)):
        return True
    dialog = Dialog(window, "Publish")
    lines = [ForecastLine(partial(leave_for_travel, dialog, session, each)) for each in deliveries]
    dialog.add_accept("Publish")
    note = label("Publish asks again only when something new differs.", "help", wrap=True)
    dialog.fill(label("The book behaves differently on some hosts", "strong"), *lines, note)
    for line, forecast in zip(lines, forecasts, strict=True):
        line.say(forecast)
    if agreed := bool(await answer_of(dialog)):
        accept(session, *forecasts)
    return agreed


async def _forecasts(
    window: QWidget, travels: Travels, deliveries: Sequence[Delivery]
) -> list[HostResult | str]:
    """Raises Cancelled if the user does not want to wait, which ends the publishing."""
    answer = asyncio.gather(*map(travels.forecast, deliveries))
    progress = Progress("Trying the chat on each host…")
    return await watch_future(window, "One moment", progress, answer, delay=_UNNOTICED_SECONDS)


def _marks(forecast: HostResult | str) -> set[str]:
    """Names each thing that the book causes."""
    if isinstance(forecast, str):
        return set()
    refused = (f"{forecast.host} refuses {each.subject.record_id}" for each in forecast.refusals)
    landed = (f"{forecast.host} {each.sentence}" for each in forecast.landed_otherwise)
    return {*refused, *landed, *(f"{forecast.host} {each.entry_id}" for each in forecast.by_the_book)}
