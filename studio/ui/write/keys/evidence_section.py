"""What each of the open entry's keys did in the chosen chat."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from studio.analysis.evidence import KeyEvidence
from studio.common.english import counted, listed, quoted
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session, ViewState
from studio.ui.live.results import LiveResults
from studio.ui.simulate.quotes import Quotes
from studio.ui.widgets.basics import STRETCH, ElidedLabel, column, frame, label, link_button, row
from studio.ui.widgets.section import Section
from studio.workflows.simulate.evidence_jobs import WeighKeys

_IS_OPEN = ViewState("shows-key-evidence", True)
_FIRST_KEYS, _FIRST_QUOTES = 3, 1  # more would push the entry's rules out of sight
_MOST_ABSENT = 8
_PAUSE_MS = 200  # so that steady typing never starts it


class KeyRow(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._key: KeyEvidence | None = None
        self._is_whole = False
        self.name, self.hits = ElidedLabel(look="strong"), label(look="muted")
        self.cost = label(look="help", wrap=True)
        self.quotes = Quotes(session)
        self.more = link_button("", self._toggle)
        heading = row(self.name, STRETCH, self.hits, self.more, spacing=4)
        self.setLayout(column(heading, self.cost, self.quotes, spacing=2))

    def show_key(self, key: KeyEvidence, tokens: Callable[[int], str]) -> None:
        is_same = self._key is not None and (self._key.entry_id, self._key.key) == (key.entry_id, key.key)
        self._key, self._is_whole = key, self._is_whole and is_same
        self.name.setText(key.key)
        self.hits.setText(counted(key.hits, "hit"))
        cost = f"Fired it on {counted(key.fired, 'turn')}, for {tokens(key.direct)} tokens."
        more = f" Recursion added {tokens(key.by_recursion)}." if key.by_recursion else ""
        self.cost.setText((cost if key.fired else "It never fired the entry.") + more)
        self._show_quotes()

    def _toggle(self) -> None:
        self._is_whole = not self._is_whole
        self._show_quotes()

    def _show_quotes(self) -> None:
        quotes = self._key.quotes if self._key else []
        self.quotes.show_quotes(quotes if self._is_whole else quotes[:_FIRST_QUOTES])
        self.more.setText("Fewer" if self._is_whole else "More")
        self.more.setVisible(len(quotes) > _FIRST_QUOTES)


class EvidenceSection(Section):
    def __init__(self, session: Session, engine: LiveResults) -> None:
        rows, note = column(spacing=4), label(look="help", wrap=True)
        more = link_button("Show the other keys", lambda: self._show_all())
        super().__init__("Keys in the chat", frame(column(rows, row(more, STRETCH), note, spacing=2)))
        self._rows_layout, self.note, self.more = rows, note, more
        self._session, self._engine = session, engine
        self.rows: list[KeyRow] = []
        self._keys: Sequence[KeyEvidence] = ()
        self._shows_all = False
        self._entry_id = ""
        self.heading.setChecked(session.recall(_IS_OPEN))
        self.heading.toggled.connect(partial(session.remember, _IS_OPEN))
        self._job = LatestJob(
            self, session, self._weigh, fail=partial(self._show, ()), delay_ms=_PAUSE_MS,
            after=engine.replays.job, while_visible=self.body,
        )  # fmt: skip

    def show_entry(self, entry_id: str) -> None:
        self._entry_id, self._shows_all = entry_id, False
        self._show((), "Looking…")
        self._job.restart(at_once=True)

    async def _weigh(self) -> None:
        replays = self._engine.replays
        if replays.request is None or not replays.overview.turns:
            self._show((), "Add a chat under Simulate, to see what each key does.")
        elif self._entry_id not in replays.rows:
            self._show((), "Its book is not used in this chat.")
        elif keys := await self._engine.background.run(WeighKeys(replays.request, self._entry_id)):
            self._show_keys(keys)
        else:
            self._show((), "It has no keys, or is constant, or is switched off.")

    def _show_keys(self, keys: Sequence[KeyEvidence]) -> None:
        found = sorted((key for key in keys if key.quotes or key.fired), key=lambda key: -key.tokens)
        absent = listed(
            [quoted(key.key) for key in keys if not (key.quotes or key.fired)], "or", _MOST_ABSENT
        )
        self._show(found, f"No message contains {absent}." if absent else "")

    def _show_all(self) -> None:
        self._shows_all = True
        self._show(self._keys, self.note.text())

    def _show(self, keys: Sequence[KeyEvidence], note: str) -> None:
        self._keys, shown = keys, keys if self._shows_all else keys[:_FIRST_KEYS]
        while len(self.rows) < len(shown):
            self.rows.append(KeyRow(self._session))
            self._rows_layout.addWidget(self.rows[-1])
        for number, each in enumerate(self.rows):
            each.setVisible(number < len(shown))
            if number < len(shown):
                each.show_key(shown[number], self._engine.vocabulary.replay_figure)
        self.more.setVisible(len(shown) < len(keys))
        self.note.setText(note)
        self.note.setVisible(bool(note))
