"""A report as one page, with its chart in SVG, that runs nothing and fetches nothing."""

import tomllib
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import count

from studio.analysis.evidence import KeyEvidence
from studio.analysis.report import wording
from studio.analysis.report.report import EntryReport, Finding, Report
from studio.analysis.report.wording import MOST_SENTENCES
from studio.analysis.turns import turn_name
from studio.common.english import counted, figure
from studio.common.locations import resources_folder
from studio.engine.results import TurnSummary
from studio.hosts.registry import counter_of, host_of
from studio.lore.tiers import Tier
from studio.tokens.catalog import display_name

_WIDTH, _HEIGHT = 1000, 260
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 992, 22, 232
_WIDEST_BAR = 36


def tier_color(tier: Tier) -> str:
    return f"var(--series_{list(Tier).index(tier) + 1})"


def shown_budget(turns: Sequence[TurnSummary]) -> int | None:
    """A budget far above every turn would flatten the bars."""
    budget = max(turn.budget for turn in turns)
    return budget if 0 < budget <= 4 * max(turn.tokens for turn in turns) else None


def chart(turns: Sequence[TurnSummary]) -> str:
    budget = shown_budget(turns)
    highest = max(budget or 1, *(sum(turn.tokens_by_tier.values()) for turn in turns))
    scale, slot = (_BOTTOM - _TOP) / highest, (_RIGHT - _LEFT) / len(turns)
    parts = list(_axes(highest, len(turns), scale, slot))
    parts += (_bar(index, turn, scale, slot) for index, turn in enumerate(turns))
    if budget:
        parts.append(_level(_BOTTOM - budget * scale, "budget"))
    return (
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="Tokens per turn">'
        f"{''.join(parts)}</svg>"
    )


def _axes(highest: int, turns: int, scale: float, slot: float) -> Iterator[str]:
    for tokens in range(0, highest + 1, _round_step(highest / 5)):
        y = _BOTTOM - tokens * scale
        yield _level(y, "grid") + f'<text x="{_LEFT - 8}" y="{y + 4:.1f}" text-anchor="end">{tokens:,}</text>'
    step = _round_step(turns / 22)
    for number in range(step, turns + 1, step):
        x = _LEFT + (number - 0.5) * slot
        yield f'<text x="{x:.1f}" y="{_BOTTOM + 18}" text-anchor="middle">{number}</text>'


def _bar(index: int, turn: TurnSummary, scale: float, slot: float) -> str:
    middle, width = _LEFT + (index + 0.5) * slot, min(slot * 0.74, _WIDEST_BAR)
    cut = f", {turn.cut:,} cut" if turn.cut else ""
    parts = [
        f"<title>{escape(turn_name(index, turn))}: {turn.tokens:,} tokens, {turn.fired:,} fired{cut}</title>"
    ]
    y: float = _BOTTOM
    for tier in Tier:
        if height := turn.tokens_by_tier.get(tier, 0) * scale:
            y -= height
            parts.append(
                f'<rect x="{middle - width / 2:.2f}" y="{y:.1f}" width="{width:.2f}" height="{height:.1f}"'
                f' fill="{tier_color(tier)}"/>'
            )
    if turn.overflowed:
        parts.append(f'<text class="cut" x="{middle:.1f}" y="{_TOP - 8}" text-anchor="middle">×</text>')
    return f"<g>{''.join(parts)}</g>"


def _level(y: float, kind: str) -> str:
    return f'<path class="{kind}" d="M{_LEFT} {y:.1f}H{_RIGHT}"/>'


def _round_step(least: float) -> int:
    steps = (int(digit * 10**power) for power in count() for digit in (1, 2, 5))
    return next(step for step in steps if step >= least)


_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_MOST_SHOWN_OPEN = 40
_ENDING = '<footer class="muted">Made with Lore Studio</footer>\n</body>\n</html>\n'


def report_html(report: Report, chat_name: str) -> bytes:
    profile = report.profile
    facts = (
        f"Profile “{profile.name}”",
        host_of(profile).label,
        display_name(counter_of(profile)),
        f"seed {profile.seed}",
        counted(len(report.turns), "turn"),
    )
    page = f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(chat_name)}: lore report</title>
<style>{_style()}</style>
</head>
<body>
<header><p class="caption">Lore report</p><h1>{escape(chat_name)}</h1>
<p class="muted">{escape(" · ".join(facts))}</p></header>
<div class="figures">{"".join(_figures(report))}</div>
{_chart_section(report) if report.turns else ""}
<section><h2>Findings</h2>{"".join(f"<p>{escape(each)}</p>" for each in wording.causes(report).values())}
{"".join(_findings(report))}</section>
{_layer_section(report)}<section><h2>Every entry, the most tokens first</h2>{_entry_table(report)}</section>
<section><h2>Keys that match, the most tokens first</h2>{_key_table(report)}</section>
{_ENDING}"""
    return page.encode(errors="replace")


def is_html_report(data: bytes) -> bool:
    return data.endswith(_ENDING.encode())


def _style() -> str:
    themes = resources_folder() / "themes"

    def colors(scheme: str) -> str:
        roles = tomllib.loads((themes / f"{scheme}.toml").read_text(encoding="utf-8"))
        return f":root {{ color-scheme: {scheme};{''.join(f' --{k}: {v};' for k, v in roles.items())} }}"

    rules = (themes / "report.css").read_text(encoding="utf-8")
    return (
        f"\n{colors('light')}\n@media screen and (prefers-color-scheme: dark) {{ {colors('dark')} }}\n{rules}"
    )


def _figures(report: Report) -> Iterator[str]:
    for headline in (wording.tokens_headline, wording.overflow_headline, wording.budget_headline):
        caption, value, note = map(escape, headline(report))
        yield (
            f'<section><p class="caption">{caption}</p><p class="value">{value}</p>'
            f'<p class="muted">{note}</p></section>'
        )


def _chart_section(report: Report) -> str:
    tiers = (tier for tier in Tier if any(turn.tokens_by_tier.get(tier) for turn in report.turns))
    legend = [f'<i style="background: {tier_color(tier)}"></i>{tier.label}' for tier in tiers]
    if budget := shown_budget(report.turns):
        legend.append(f'<i class="budget"></i>Budget, {budget:,}')
    if report.overflows:
        legend.append('<b class="cut">×</b> Overflows')
    has_prefix = any(turn.prefix_tokens for turn in report.turns)
    heading = "Tokens per turn, beside the cached prefix" if has_prefix else "Tokens per turn"
    return f"<section><h2>{heading}</h2>{chart(report.turns)}{_list(legend, 'legend')}</section>"


def _findings(report: Report) -> Iterator[str]:
    for finding in Finding:
        entries = report.having(finding)
        if finding is Finding.UNMATCHED_KEYS:
            rows = ([_cell(each.title), _cell(wording.unmatched_in_full(each), "muted")] for each in entries)
            body = _table([("Entry", ""), ("Keys", "")], rows)
        else:
            body = _list((escape(each.title) for each in entries), "chips")
        yield (
            f"<details{' open' if 0 < len(entries) <= _MOST_SHOWN_OPEN else ''}><summary>{finding.value}"
            f' <span class="muted">{len(entries):,}</span></summary>'
            f"{body if entries else '<p class=muted>None.</p>'}</details>"
        )


def _layer_section(report: Report) -> str:
    sign = wording.token_sign(report)
    numbers = ("Tokens", "Most on a turn", "Budget", "Turns in the prompt", "Turns with lines dropped")
    rows = (
        [
            _cell(each.label),
            *(_cell(f"{sign}{tokens:,}", "number") for tokens in (each.tokens, each.most)),
            *(_cell(f"{number:,}", "number") for number in (each.budget, each.filled, each.cut)),
        ]
        for each in report.layers
    )
    table = _table([("Layer", ""), *((each, "number") for each in numbers)], rows)
    return f"<section><h2>Story layers, beside the lore</h2>{table}</section>" if report.layers else ""


def _entry_table(report: Report) -> str:
    rates, sign = report.rates, wording.token_sign(report)

    def cells(entry: EntryReport) -> Iterator[str]:
        yield _cell(entry.title) if entry.is_on else _cell(f"{entry.title} (switched off)", "muted")
        yield _cell(entry.book, "book muted")
        yield _cell(figure(entry.order), "number muted")
        yield _cell(f"{entry.fired:,}", "number")
        yield _cell(f"{entry.cut:,}", "number") if entry.cut else _cell("–", "number muted")
        named = entry.cut_when_named
        yield _cell(f"{named:,}", "number cut") if named else _cell("–", "number muted")
        yield _cell(f"{sign}{entry.tokens:,}" if entry.fired else "–", "number")
        if rates:
            yield _cell(wording.rate_of(entry, rates), "number")
        yield _cell(wording.displacers_in_full(entry), "muted")

    numbers = ["Order", "Turns fired", "Turns cut", "Named, but cut", "Tokens"]
    numbers += [f"Over {rates.seeds:,} seeds"] if rates else []
    headings = [("Entry", ""), ("Book", ""), *((each, "number") for each in numbers), ("Pushed out by", "")]
    return _table(headings, map(cells, sorted(report.entries, key=lambda entry: -entry.tokens)))


def _key_table(report: Report) -> str:
    sign = wording.token_sign(report)

    def cells(key: KeyEvidence) -> Iterator[str]:
        yield from (_cell(key.key), _cell(key.title, "muted"))
        yield from (_cell(f"{each:,}" if each else "–", "number") for each in (key.hits, key.fired))
        for tokens in (key.direct, key.by_recursion):
            yield _cell(f"{sign}{tokens:,}" if tokens else "–", "number")
        sentences = (f"{escape(each.where)}: {each.html}" for each in key.quotes[:MOST_SENTENCES])
        yield f'<td class="muted">{"<br>".join(sentences)}</td>'

    numbers = ((each, "number") for each in ("Hits", "Turns fired", "Direct tokens", "By recursion"))
    keys = sorted((key for key in report.keys if key.hits or key.fired), key=lambda key: -key.tokens)
    return _table([("Key", ""), ("Entry", ""), *numbers, ("Sentences", "")], map(cells, keys))


def _table(headings: Sequence[tuple[str, str]], rows: Iterable[Iterable[str]]) -> str:
    head = "".join(f'<th class="{kind}">{text}</th>' for text, kind in headings)
    body = "\n".join(f"<tr>{''.join(cells)}</tr>" for cells in rows)
    return f'<div class="wide"><table><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table></div>'


def _cell(text: str, kind: str = "") -> str:
    return f'<td class="{kind}">{escape(text)}</td>' if kind else f"<td>{escape(text)}</td>"


def _list(items: Iterable[str], kind: str) -> str:
    return f'<ul class="{kind}">{"".join(f"<li>{item}</li>" for item in items)}</ul>'
