"""The foot of the window: the host, tokenizer and budget in use, and whether all is saved."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QProgressBar

from studio.common.english import counted
from studio.hosts.registry import host_of
from studio.tokens import catalog
from studio.ui.core.session import Session
from studio.ui.feature import Shell
from studio.ui.live.results import LiveResults
from studio.ui.simulate.budget_dialog import budget_text
from studio.ui.widgets.basics import STRETCH, ElidedLabel, Handler, label, link_button, restyle, row, tooltip
from studio.ui.widgets.menus import menu_text

_PROGRESS_MS = 150


class StatusLine(QFrame):
    def __init__(
        self, session: Session, engine: LiveResults, edit_profile: Handler, show_tests: Handler
    ) -> None:
        super().__init__()
        self._session, self._vocabulary, self._replays = session, engine.vocabulary, engine.replays
        self._tests = engine.tests
        self.message = ElidedLabel(look="muted")
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedWidth(120)
        self.progress.setAccessibleName("Progress")
        self.cancel = link_button("Cancel", engine.vocabulary.cancel_download)
        self.retry = link_button("Try again", engine.vocabulary.retry)
        self.profile = link_button("", edit_profile, "status")
        self.profile.setToolTip("Profile settings")
        self.budget = link_button("", session.navigator.to_budget.emit)
        self.budget.setToolTip("Change the budget")
        self.failing = link_button("", show_tests, "alarm")
        self.saved = label()
        parts = (
            self.message,
            self.progress,
            self.cancel,
            self.retry,
            STRETCH,
            self.failing,
            self.profile,
            self.budget,
            self.saved,
        )
        self.setLayout(row(*parts, margins=(12, 2, 14, 2)))
        self._ticker = QTimer(self, interval=_PROGRESS_MS)
        self._ticker.timeout.connect(self.refresh)
        for signal in (
            session.saved_changed,
            engine.vocabulary.changed,
            engine.replays.replayed,
            engine.replays.job.became_slow,
            engine.tests.changed,
        ):
            signal.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        vocabulary, profile, turns = (
            self._vocabulary,
            self._session.resolved.profile,
            self._replays.overview.turns,
        )
        parts = [
            host_of(profile).label,
            catalog.display_name(vocabulary.name) if vocabulary.name else "no tokenizer",
        ]
        self.budget.setText(budget_text(turns[0].limit) if turns else "Budget…")
        self.profile.setText("  ·  ".join(map(menu_text, parts)))
        self.saved.setText("Saved" if self._session.is_saved else "Not saved")
        restyle(self.saved, "look", "muted" if self._session.is_saved else "problem")
        self.failing.setText(f"{counted(self._tests.failing, 'test')} failing")
        self.failing.setVisible(bool(self._tests.failing))
        self._show_work()

    def _show_work(self) -> None:
        download, problem = self._vocabulary.download, self._vocabulary.problem
        _, done, total = download.state if download else ("", 0, 0)
        # Looking for a better default is nobody's business until something actually arrives.
        is_shown = download is not None and (done > 0 or self._vocabulary.name is None)
        replaying = "Replaying the chat…" * self._replays.job.is_slow
        self.message.setText("Downloading a vocabulary" if is_shown else problem or replaying)
        self.message.setToolTip(tooltip(problem))
        self.progress.setVisible(is_shown or bool(replaying))
        self.cancel.setVisible(is_shown)
        self.retry.setVisible(bool(problem))
        if download is None:
            self._ticker.stop()
            self.progress.setMaximum(0)
            return
        self._ticker.start()
        self.progress.setMaximum(100 if total else 0)
        self.progress.setValue(100 * done // total if total else 0)


def install(shell: Shell) -> None:
    profile, tests = (shell.registry.by_id[each].trigger for each in ("simulate.profile", "simulate.tests"))
    shell.add_bar(StatusLine(shell.session, shell.engine, profile, tests), at_foot=True)
