"""Tokens per turn against the budget, as SVG. The page's style sheet colours it."""

from collections.abc import Iterator, Sequence
from itertools import count

from studio.engine.results import TurnSummary
from studio.lore.tiers import Tier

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
    parts = [f"<title>Turn {index + 1:,}: {turn.tokens:,} tokens, {turn.fired:,} fired{cut}</title>"]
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
