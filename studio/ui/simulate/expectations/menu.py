"""Saves what should happen on the present turn."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from studio.project.records import Claim, Expectation
from studio.ui.core.session import Session
from studio.ui.live.replays import Replays
from studio.ui.widgets.basics import label
from studio.ui.widgets.choosers import NumberBox
from studio.ui.widgets.dialogs import Dialog, answer_of
from studio.ui.widgets.menus import add_action
from studio.workflows.simulate import expectations

_ROUND_TO = 50


class Expecting:
    def __init__(self, session: Session, replays: Replays, window: QWidget) -> None:
        self._session, self._replays, self._window = session, replays, window

    def fill_menu(self, menu: QMenu, entry_id: str | None) -> None:
        for claim, text in ((Claim.FIRES, "fire"), (Claim.DOES_NOT_FIRE, "not fire")):
            item = add_action(
                menu, f"This entry should {text} on this turn", partial(self._save, claim, entry_id)
            )
            item.setEnabled(entry_id is not None and self._replays.turn >= 0)
        limit = add_action(
            menu, "This turn should stay under…", lambda: self._session.tasks.start(self._ask_limit())
        )
        limit.setEnabled(self._replays.turn >= 0)

    def _save(self, claim: Claim, entry_id: str | None = None, tokens: int | None = None) -> None:
        session, turn = self._session, self._replays.overview.turns[self._replays.turn]
        edit = expectations.expect(session.library, session.resolved, turn, claim, entry_id, tokens)
        if session.apply(edit):
            wording = expectations.wording_of(session.library, edit.first(Expectation))
            session.announce(f"Saved a test for turn {self._replays.turn + 1}: {wording}.")

    async def _ask_limit(self) -> None:
        tokens = self._replays.overview.turns[self._replays.turn].tokens
        dialog = Dialog(self._window, "A limit for this turn", 360)
        box = NumberBox("Tokens", (1, 10_000_000))
        box.show_number((tokens // _ROUND_TO + 1) * _ROUND_TO)
        dialog.add_accept("Save the test")
        dialog.fill(label(f"Its lore takes {tokens:,} tokens now. It should stay under:", wrap=True), box)
        if await answer_of(dialog):
            self._save(Claim.STAYS_UNDER, tokens=int(box.value()))
