"""A report's figures and cells in words, the same in the window and in files."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from studio.analysis.budget_search import LEAST_BUDGET
from studio.analysis.evidence import KeyEvidence
from studio.analysis.report.report import EntryReport, Finding, Report
from studio.analysis.seeds import Rates
from studio.common.english import counted, figure, listed, quoted
from studio.hosts.registry import counter_of
from studio.tokens.catalog import is_estimate


class Headline(NamedTuple):
    caption: str
    value: str
    note: str


class Cause(Enum):
    """Something that is behind a report's cuts."""

    NAMED_AND_CUT = auto()
    TIED_ORDER = auto()
    CROWDING_KEYS = auto()


_MOST_KEYS_NAMED = 3
MOST_SENTENCES = 3  # that a file gives for one key
SMALLEST_BUDGET = "Smallest budget that cuts nothing"


def token_sign(report: Report) -> str:
    return "≈" if is_estimate(counter_of(report.profile)) else ""


def tokens_headline(report: Report) -> Headline:
    sign, tokens = token_sign(report), report.tokens
    note = f"{sign}{round(tokens / (len(report.turns) or 1)):,} a turn, on average"
    if prefix := sum(turn.prefix_tokens for turn in report.turns):
        note = f"{sign}{prefix:,} of them in the cached prefix"
    return Headline("Tokens over the chat", f"{sign}{tokens:,}", note)


def layers_headline(report: Report) -> Headline:
    tokens, cut = (
        sum(each.tokens for each in report.layers),
        [each.label for each in report.layers if each.cut],
    )
    note = f"Lines are dropped from: {', '.join(cut)}" if cut else "No line is dropped"
    return Headline("Story layers, beside the lore", f"{token_sign(report)}{tokens:,}", note)


def overflow_headline(report: Report) -> Headline:
    cut = sum(entry.cut > 0 for entry in report.entries)
    note = "Nothing is cut" if not cut else "1 entry is cut" if cut == 1 else f"{cut:,} entries are cut"
    return Headline("Turns that overflow", f"{report.overflows:,} of {len(report.turns):,}", note)


def budget_headline(report: Report) -> Headline:
    """Once the search for it has ended."""
    smallest, present = report.smallest_budget, max((turn.budget for turn in report.turns), default=0)
    if smallest is None:
        return Headline(SMALLEST_BUDGET, "None", "Entries are cut whatever the profile’s budget")
    if smallest == LEAST_BUDGET:
        return Headline(SMALLEST_BUDGET, "Any", "No entry uses the budget")
    if smallest > report.profile.context:
        note = f"More than the whole prompt, {report.profile.context:,}"
    elif not any(turn.is_limited for turn in report.turns):
        note = "The budget now is unlimited"
    elif smallest == present:
        note = "That is the budget now"
    elif smallest > present:
        note = f"{smallest - present:,} more than now, {present:,}"
    else:
        note = f"{present - smallest:,} less than now, {present:,}"
    return Headline(SMALLEST_BUDGET, f"{token_sign(report)}{smallest:,}", note)


def causes(report: Report) -> dict[Cause, str]:
    found = {}
    named = sorted(report.having(Finding.NAMED_AND_CUT), key=lambda entry: -entry.cut_when_named)
    titles = listed([quoted(entry.title) for entry in named])
    if len(named) == 1:
        found[Cause.NAMED_AND_CUT] = f"{titles} was cut just after the chat named it."
    elif named:
        found[Cause.NAMED_AND_CUT] = (
            f"{len(named):,} entries were cut just after the chat named them: {titles}."
        )
    if tied := report.tied_entries():
        found[Cause.TIED_ORDER] = (
            f"{len(tied):,} entries share one order, {figure(tied[0].order)}, so nothing says which of them"
            " matter most."
        )
    keys = list(dict.fromkeys(quoted(each.key) for each in report.crowding_keys()))[:_MOST_KEYS_NAMED]
    if len(keys) == 1:
        found[Cause.CROWDING_KEYS] = (
            f"The key {keys[0]} spends the budget on lore that the chat did not name."
        )
    elif keys:
        found[Cause.CROWDING_KEYS] = (
            f"The keys {listed(keys)} spend the budget on lore that the chat did not name."
        )
    return found


def cuts_in_full(entry: EntryReport) -> str:
    if not entry.cut_when_named:
        return f"It was cut on {counted(entry.cut, 'turn')}, but never just after the chat named it."
    return f"It was cut on {counted(entry.cut_when_named, 'turn')} just after the chat named it."


def by_key(entry: EntryReport, value: Callable[[KeyEvidence], object]) -> str:
    """Gives a line to each key for which there is a value."""
    return "\n".join(f"{each.key}: {value(each)}" for each in entry.keys if value(each))


def displacer_names(entry: EntryReport) -> str:
    return ", ".join(each.title for each in entry.displacers)


def displacers_in_full(entry: EntryReport) -> str:
    return ", ".join(f"{each.title} ({counted(each.turns, 'turn')})" for each in entry.displacers)


def unmatched_in_full(entry: EntryReport) -> str:
    primary, secondary = (", ".join(f"“{key}”" for key in keys) for keys in entry.unmatched)
    return "; ".join(filter(None, (primary, secondary and f"secondary: {secondary}")))


def rate_of(entry: EntryReport, rates: Rates) -> str:
    """Gives the share of turns and, if seeds give different results, also the fewest and most turns."""
    least, most, share = rates.least[entry.row], rates.most[entry.row], rates.share(entry.row)
    percent = "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"
    return percent if least == most else f"({least:,}–{most:,} turns)  {percent}"
