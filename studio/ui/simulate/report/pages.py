"""Report's tables of keys and of names, each beside the sentences of its selected row."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QFrame, QWidget

from studio.analysis.evidence import MOST_QUOTES, KeyEvidence, Quote
from studio.analysis.report import wording
from studio.analysis.report.report import Report
from studio.common.english import quoted
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.simulate.quotes import Quotes
from studio.ui.simulate.report.table import count
from studio.ui.simulate.word_commands import WordCommands
from studio.ui.widgets.basics import STRETCH, ElidedLabel, button, column, frame, label, row, scrolling
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.widgets.menus import on_context_menu, popup_menu
from studio.ui.widgets.sorted_table import Column, SortedTable
from studio.workflows.simulate.evidence_jobs import FindMissingNames
from studio.workflows.simulate.mending import name_search
from studio.workflows.simulate.missing_names import MissingName

CROWDING = "As filler"
_TOKENS = "Tokens"


class Sentences(QFrame):
    def __init__(self, session: Session, *buttons: QWidget) -> None:
        super().__init__()
        self.title, self.note = ElidedLabel(look="strong"), label(look="help", wrap=True)
        self.quotes = Quotes(session)
        body = scrolling(
            frame(column(self.quotes, self.note, STRETCH, spacing=0, margins=(0, 0, 6, 0)), "page")
        )
        actions = [row(*buttons, STRETCH)] if buttons else []
        self.setLayout(column(self.title, *actions, body, margins=(10, 2, 0, 0), grow=body))

    def say(self, title: str, quotes: Sequence[Quote], note: str) -> None:
        self.title.setText(title)
        self.quotes.show_quotes(quotes)
        self.note.setText(note)


def _beside(table: QWidget, sentences: Sentences, shares: tuple[int, int]) -> QFrame:
    layout = row(spacing=4)
    for widget, share in zip((table, sentences), shares, strict=True):
        layout.addWidget(widget, share)
    return frame(layout)


def hits_left_out(key: KeyEvidence) -> str:
    """Says what a key's sentences do not show."""
    if key.hits > MOST_QUOTES:
        return f"It is in {key.hits:,} messages. These are the first {MOST_QUOTES}."
    if key.fired and not key.quotes:
        return "It matches outside the messages’ own text, such as in a speaker’s name or a note."
    return "" if key.hits else "No message contains it."


class KeysPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._sign = ""
        self.table: SortedTable[KeyEvidence] = SortedTable(
            "Keys over the chat", lambda each: (each.entry_id, each.key), many=True
        )
        self.table.show_columns(self._columns())
        self.table.sort_by(_TOKENS, descending=True)
        self.sentences = Sentences(session)
        self.setLayout(column(_beside(self.table, self.sentences, (7, 3))))
        self.table.picked.connect(self._show_sentences)
        self.table.opened.connect(lambda key, _: session.navigator.to_record.emit(key.entry_id))

    def show_report(self, report: Report) -> None:
        self._sign = wording.token_sign(report)
        self.table.show_items(report.keys, or_first=True)
        self.table.hide_column(CROWDING, not report.overflows)
        self._show_sentences()

    def _show_sentences(self) -> None:
        if key := self.table.current:
            self.sentences.say(f"{quoted(key.key)} · {key.title}", key.quotes, hits_left_out(key))
        else:
            self.sentences.say("", (), "Select a key to see the sentences that contain it.")

    def _columns(self) -> list[Column[KeyEvidence]]:
        def tokens(heading: str, number: Callable[[KeyEvidence], int], hint: str) -> Column[KeyEvidence]:
            return Column(heading, lambda key: count(number(key), self._sign), number, hint, widest="")

        return [
            Column("Key", lambda key: key.key),
            Column("Entry", lambda key: key.title, role=lambda _: "muted"),
            Column(
                "Hits", lambda key: count(key.hits), lambda key: key.hits, "Messages that contain it.", ""
            ),
            Column(
                "Fired",
                lambda key: count(key.fired),
                lambda key: key.fired,
                "Turns on which it fired its entry.",
                "",
            ),
            tokens(_TOKENS, lambda key: key.direct, "Its own entry’s tokens, on the turns when it fired it."),
            tokens(
                "By recursion",
                lambda key: key.by_recursion,
                "The tokens of all that its entry then fired.",
            ),
            tokens(
                CROWDING,
                lambda key: key.crowding,
                "Tokens spent on lore that the chat had not named, on turns that overflowed.",
            ),
        ]


class NamesPage(QWidget):
    def __init__(self, session: Session, engine: LiveResults) -> None:
        super().__init__()
        self._session, self._engine, self._words = session, engine, WordCommands(session, self)
        self.table: SortedTable[MissingName] = SortedTable("Names with no entry", lambda each: each.name)
        self.table.show_columns(
            [
                Column("Name", lambda each: each.name),
                Column("Messages", lambda each: count(each.messages), lambda each: each.messages, widest=""),
                Column("Chats", lambda each: count(each.chats), lambda each: each.chats, widest=""),
            ]
        )
        self.sentences = Sentences(
            session,
            button("Make an entry", lambda: self._with_name(self._words.make_entry), "plus", primary=True),
            button("Add as a key of…", lambda: self._with_name(self._words.add_as_key)),
        )
        self._found = _beside(self.table, self.sentences, (2, 3))
        self.none_found = EmptyState("hourglass", "Reading the chats…", "")
        self.setLayout(column(self._found, self.none_found))
        self._found.hide()
        self.table.picked.connect(self._show_sentences)
        self.table.opened.connect(lambda found, _: self._words.make_entry(found.name))
        on_context_menu(self.table, self._show_menu)
        self._job = LatestJob(
            self, session, self._find, self._show, after=engine.replays.job, while_visible=self
        )

    async def _find(self) -> list[MissingName]:
        if (request := self._engine.replays.request) is None:
            return []
        return await self._engine.background.run(
            FindMissingNames(request, name_search(self._session.library))
        )

    def _show(self, names: list[MissingName]) -> None:
        self.table.show_items(names, or_first=True)
        self._found.setVisible(bool(names))
        self.none_found.setVisible(not names)
        advice = "A name is listed here if it is in two or more messages, and is not a key, title or speaker."
        self.none_found.say("check-circle", "Every name has an entry", advice)
        self._show_sentences()

    def _show_sentences(self) -> None:
        if found := self.table.current:
            rest = found.messages - len(found.quotes)
            self.sentences.say(found.name, found.quotes, f"And {rest:,} more." if rest else "")
        self.sentences.setEnabled(found is not None)

    def _with_name(self, act: Callable[[str], None]) -> None:
        if found := self.table.current:
            act(found.name)

    def _show_menu(self, point: QPoint) -> None:
        if found := self.table.current:
            menu = popup_menu(self)
            self._words.fill_menu(menu, found.name)
            menu.popup(point)
