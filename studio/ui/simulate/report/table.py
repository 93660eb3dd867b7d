"""The report's table, and the card that spells out its selected row."""

from functools import partial

from PySide6.QtWidgets import QFrame

from studio.analysis.report import wording
from studio.analysis.report.report import EntryReport, Report
from studio.common.english import counted, figure, one_line
from studio.ui.core.session import Session
from studio.ui.widgets.basics import STRETCH, ElidedLabel, column, label, link_button, row
from studio.ui.widgets.sorted_table import Column, SortedTable

CUT, DISPLACED_BY, UNMATCHED = "Cut", "Pushed out by", "Keys that never match"
NAMED = "Named, but cut"
_BOOK, _TOKENS, _RATE = "Book", "Tokens", "Over many seeds"
_LONGEST_LINE = 280


def count(number: int, sign: str = "") -> str:
    return f"{sign}{number:,}" if number else "–"


class ReportTable(SortedTable[EntryReport]):
    def __init__(self) -> None:
        super().__init__("Entries over the chat", lambda entry: entry.entry_id, many=True)
        self._report: Report | None = None
        self._sign = ""
        self.show_columns(self._columns())
        self.sort_by(_TOKENS, descending=True)

    def show_report(self, report: Report, entries: list[EntryReport]) -> None:
        self._report, self._sign = report, wording.token_sign(report)
        self.show_items(entries)
        self.hide_column(_BOOK, len({entry.book for entry in report.entries}) < 2)
        self.hide_column(_RATE, report.rates is None)
        self.hide_column(NAMED, not any(entry.cut for entry in entries))
        self.hide_column(DISPLACED_BY, not any(entry.displacers for entry in entries))

    def _rate(self, entry: EntryReport) -> str:
        return wording.rate_of(entry, self._report.rates) if self._report and self._report.rates else ""

    def _share(self, entry: EntryReport) -> float:
        return self._report.rates.share(entry.row) if self._report and self._report.rates else 0

    def _columns(self) -> list[Column[EntryReport]]:
        return [
            Column(
                "Entry",
                lambda entry: entry.title if entry.is_on else f"{entry.title} (off)",
                role=lambda entry: "text" if entry.is_on else "muted",
            ),
            Column(_BOOK, lambda entry: entry.book, widest="n" * 16, role=lambda _: "muted"),
            Column(
                "Order",
                lambda entry: figure(entry.order),
                lambda entry: entry.order,
                "A higher order gets the budget first.",
                widest="",
                role=lambda _: "muted",
            ),
            Column(
                "Fired",
                lambda entry: count(entry.fired),
                lambda entry: entry.fired,
                "Turns on which it is in the prompt.",
                widest="",
            ),
            Column(
                CUT,
                lambda entry: count(entry.cut),
                lambda entry: entry.cut,
                "Turns on which the budget cut it.",
                widest="0,000",
            ),
            Column(
                NAMED,
                lambda entry: count(entry.cut_when_named),
                lambda entry: entry.cut_when_named,
                "Turns on which it was cut, although one of the two newest messages named it.",
                widest="",
                role=lambda entry: "danger" if entry.cut_when_named else "text",
            ),
            Column(
                _TOKENS,
                lambda entry: count(entry.tokens, self._sign),
                lambda entry: entry.tokens,
                "The tokens that it used in the whole chat.",
                widest="≈000,000",
            ),
            Column(
                _RATE,
                self._rate,
                self._share,
                "The share of turns on which it fires; if seeds give "
                "different results, also the fewest and most turns.",
                widest="(00–00 turns) 00%",
            ),
            Column(
                DISPLACED_BY,
                wording.displacer_names,
                help="The entries that took its room, although the chat had not named them."
                " If there are none, the largest.",
                role=lambda _: "muted",
            ),
            Column(
                UNMATCHED,
                wording.unmatched_in_full,
                help="Found nowhere in the messages and recursion text that were scanned for it.",
                order=lambda entry: -len(entry.unmatched.primary) - len(entry.unmatched.secondary),
                role=lambda _: "muted",
            ),
        ]


class EntryCard(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._entry: EntryReport | None = None
        self.title = ElidedLabel(look="strong")
        self.facts = label(look="help", wrap=True)
        self._links = {
            words: link_button("", partial(self._go_to_turn, place))
            for place, words in enumerate(("First fires", "First cut", "First blocked"))
        }
        heading = row(self.title, STRETCH, *self._links.values(), link_button("Edit", self._edit), spacing=6)
        self.setLayout(column(heading, self.facts, spacing=3, margins=(10, 6, 6, 8)))
        self.setProperty("look", "card")

    def show_entry(self, entry: EntryReport) -> None:
        self._entry = entry
        self.title.setText(one_line(f"{entry.title} · {entry.book}"))
        for (words, link), turn in zip(self._links.items(), self._first_turns(entry), strict=True):
            link.setVisible(turn is not None)
            link.setText(f"{words}: turn {(turn or 0) + 1:,}")
        displaced = f"Pushed out by {wording.displacers_in_full(entry)}." if entry.displacers else ""
        facts = (
            not entry.is_on and "It is switched off.",
            entry.cut and f"{wording.cuts_in_full(entry)} {displaced}",
            entry.as_filler and f"It fired on {counted(entry.as_filler, 'turn')} without being named.",
            any(entry.unmatched) and f"Never matched: {wording.unmatched_in_full(entry)}.",
        )
        self.facts.setText(
            "\n".join(one_line(fact, _LONGEST_LINE) for fact in facts if isinstance(fact, str))
        )
        self.facts.setVisible(bool(self.facts.text()))

    @staticmethod
    def _first_turns(entry: EntryReport) -> tuple[int | None, ...]:
        return entry.first_fired, entry.first_cut, entry.first_blocked

    def _go_to_turn(self, place: int) -> None:
        if self._entry:
            self._session.navigator.to_turn.emit(self._first_turns(self._entry)[place], self._entry.entry_id)

    def _edit(self) -> None:
        if self._entry:
            self._session.navigator.to_record.emit(self._entry.entry_id)
