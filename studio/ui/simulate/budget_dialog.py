"""The one place where the budget is explained and changed."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from studio.engine.host import Host
from studio.hosts.registry import host_of
from studio.lore.field import Field
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.simulate.book_settings_form import BookSettingsForm
from studio.ui.simulate.settings.attributes import FIXED_BUDGET, PROMPT_SIZE
from studio.ui.widgets.basics import column, frame, label, rule
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.field_editors import editor_for
from studio.workflows.simulate.profiles import change_profile, change_settings
from studio.workflows.simulate.simulation import request_for

_WHAT_IT_IS = "The budget is how many tokens of lore one prompt may have. Entries that do not fit are cut."


def budget_fields(host: Host) -> list[Field[Any]]:
    return [*[PROMPT_SIZE] * (PROMPT_SIZE.name in host.options), *host.budget_settings, FIXED_BUDGET]


def budget_now(session: Session) -> int | None:
    return host_of(session.resolved.profile).budget(request_for(session.library, session.resolved, ""))


def budget_text(budget: int | None) -> str:
    return "Budget: no limit" if budget is None else f"Budget: {budget:,} tokens"


class BudgetDialog(Dialog):
    """Changes take effect at once, so the replay behind it can be watched."""

    def __init__(self, parent: QWidget, session: Session, engine: LiveResults) -> None:
        host = self._host = host_of(session.resolved.profile)
        super().__init__(parent, "Budget", 680 if host.settings_file else 520)
        self._session, self._replays = session, engine.replays
        self.total, self.reason = label(look="heading"), label(look="muted", wrap=True)
        self.effect = label(wrap=True)
        file = host.settings_file
        self.book_form = BookSettingsForm(session, file, host.budget_settings) if file else None
        in_profile = (each for each in budget_fields(host) if not (file and each in file.fields))
        self.editors = {field: editor_for(field) for field in in_profile}
        for field, editor in self.editors.items():
            editor.edited.connect(partial(self._set, field))
        *usual, fixed = self.editors.values()
        fixed.help.setText(host.budget_help)
        self.add_accept("Done", cancel=False)
        result = frame(column(self.total, self.reason, self.effect, spacing=4, margins=12), "card")
        self.fill(
            label(_WHAT_IT_IS, wrap=True), result, *usual, *filter(None, [self.book_form]), rule(), fixed
        )
        (usual[0] if usual else fixed).control.setFocus()
        self.addActions([session.registry.by_id[f"history.{name}"] for name in ("undo", "redo")])
        session.changed.connect(self._refresh)
        engine.replays.replayed.connect(self._show_effect)
        self._refresh()

    def _refresh(self) -> None:
        profile, budget = self._session.resolved.profile, budget_now(self._session)
        for field, editor in self.editors.items():
            editor.show_value(
                profile.get(field) if field in self._host.settings else getattr(profile, field.name)
            )
        if self.book_form:
            self.book_form.refresh()
        self.total.setText(budget_text(budget))
        if profile.budget is not None:
            self.reason.setText("The fixed budget is used. It is only for replays here, and is not exported.")
        elif self.book_form:
            self.reason.setText("It comes from the settings of a book.")
        elif "context" not in self._host.options:
            self.reason.setText("It comes from the settings below.")
        else:
            self.reason.setText("It is the percentage of the prompt size, or the cap if that is lower.")
        self._show_effect()

    def _show_effect(self) -> None:
        turns = self._replays.overview.turns
        cut = sum(bool(turn.cut) for turn in turns)
        if not turns:
            self.effect.setText("Open a chat in Simulate to see what it cuts.")
        elif cut:
            self.effect.setText(f"Turns of this chat where it cuts entries: {cut:,} of {len(turns):,}.")
        else:
            self.effect.setText("It cuts nothing in this chat.")

    def _set(self, field: Field[Any], value: Any) -> None:
        profile = self._session.resolved.profile
        if field in self._host.settings:
            self._session.apply(change_settings(profile, {field.name: value}))
        else:
            self._session.apply(change_profile(replace(profile, **{field.name: value}), field.name))
