"""A report's figures and cells in words, the same in the window and in files."""

from typing import NamedTuple

from studio.analysis.budget_search import LEAST_BUDGET
from studio.analysis.report.report import EntryReport, Report
from studio.analysis.seeds import Rates
from studio.common.english import counted
from studio.hosts.registry import counter_of
from studio.tokens.catalog import is_estimate


class Headline(NamedTuple):
    caption: str
    value: str
    note: str


SMALLEST_BUDGET = "Smallest budget that cuts nothing"


def token_sign(report: Report) -> str:
    return "≈" if is_estimate(counter_of(report.profile)) else ""


def tokens_headline(report: Report) -> Headline:
    sign, tokens = token_sign(report), report.tokens
    note = f"{sign}{round(tokens / (len(report.turns) or 1)):,} a turn, on average"
    if prefix := sum(turn.prefix_tokens for turn in report.turns):
        note = f"{sign}{prefix:,} of them in the cached prefix"
    return Headline("Tokens over the chat", f"{sign}{tokens:,}", note)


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
        return Headline(SMALLEST_BUDGET, "Any", "Nothing competes for the budget")
    if smallest > report.profile.context:
        note = f"More than the whole prompt, {report.profile.context:,}"
    elif not (present or report.overflows):
        note = "The budget now is unlimited"
    elif smallest == present:
        note = "That is the budget now"
    else:
        note = f"{abs(smallest - present):,} {'more' if smallest > present else 'less'} than now, {present:,}"
    return Headline(SMALLEST_BUDGET, f"{token_sign(report)}{smallest:,}", note)


def displacer_names(entry: EntryReport) -> str:
    return ", ".join(each.title for each in entry.displacers)


def displacers_in_full(entry: EntryReport) -> str:
    return ", ".join(f"{each.title} ({counted(each.turns, 'turn')})" for each in entry.displacers)


def unmatched_in_full(entry: EntryReport) -> str:
    primary, secondary = (", ".join(f"“{key}”" for key in keys) for keys in entry.unmatched)
    return "; ".join(filter(None, (primary, secondary and f"secondary: {secondary}")))


def rate_of(entry: EntryReport, rates: Rates) -> str:
    """Gives the share of turns and, where seeds disagree, the fewest and most turns."""
    least, most, share = rates.least[entry.row], rates.most[entry.row], rates.share(entry.row)
    percent = "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"
    return percent if least == most else f"({least:,}–{most:,} turns)  {percent}"
