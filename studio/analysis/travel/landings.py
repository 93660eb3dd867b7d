"""Tells whether an entry that fires on two hosts lands in another place there, or with another text."""

import re
from typing import NamedTuple

from studio.common.english import one_line
from studio.engine.landing import Landing, Spot
from studio.engine.replay import Replay
from studio.hosts.registry import host_of
from studio.lore.features import Feature

_MACRO = re.compile(r"\{\{\s*(//|[\w-]+)")
_DECORATOR = re.compile(r"^@@.*", re.MULTILINE)
_NEAR = 1  # messages
_BEFORE, _SHOWN = 20, 90  # characters of an excerpt
_PLACES = {
    Spot.BEFORE_CHAT: "{host} puts it before the chat, among the card’s texts.",
    Spot.FROM_NEWEST: "{host} puts it in the chat, at depth {depth:,} from the newest message.",
    Spot.FROM_OLDEST: "{host} counts its depth from the oldest message, and not from the newest.",
    Spot.BY_NOTE: "{host} puts it beside the author’s note.",
    Spot.ON_REQUEST: "{host} puts it only where a macro, a template or another entry asks for it.",
    Spot.NOWHERE: "{host} does not put it into the prompt.",
}


class Arrival(NamedTuple):
    """One fired entry on one turn of one host."""

    replay: Replay
    turn: int
    row: int
    landing: Landing

    @property
    def label(self) -> str:
        return host_of(self.replay.request.profile).label


class Contrast(NamedTuple):
    sentence: str
    sides: tuple[str, str]  # what happens at home, and there


def arrivals(replay: Replay, turn: int) -> dict[str, Arrival]:
    """Returns them by entry id."""
    landings = replay.landings(turn).items()
    return {replay.rows[row].entry.id: Arrival(replay, turn, row, each) for row, each in landings}


def other_place(home: Arrival, away: Arrival) -> Contrast | None:
    """Which side of the card a text is on, and its order among other lore, are no clear difference."""
    if not (home.landing.text.strip() and away.landing.text.strip()):
        return None
    here, there = _depth(home), _depth(away)
    if here is None or there is None:
        is_alike = home.landing.spot is away.landing.spot
    else:
        is_alike = abs(here - there) <= _NEAR
    return None if is_alike else Contrast(_place(away), (_place(home), _place(away)))


def other_text(home: Arrival, away: Arrival) -> Contrast | None:
    if home.landing.text == away.landing.text:
        return None
    here, there = (" ".join(each.landing.text.split()) for each in (home, away))
    if here == there or not (sentence := _text_cause(home, away)):
        return None
    unlike = (at for at, (one, other) in enumerate(zip(here, there, strict=False)) if one != other)
    start = max(next(unlike, min(len(here), len(there))) - _BEFORE, 0)
    return Contrast(sentence, (_excerpt(here, start), _excerpt(there, start)))


def _depth(arrival: Arrival) -> int | None:
    """Counts the messages that follow a text in the chat."""
    _, spot, depth = arrival.landing
    messages = arrival.replay.summaries[arrival.turn].messages
    if spot is Spot.FROM_OLDEST:
        return max(messages + 1 - depth, 0)
    return min(depth, messages) if spot is Spot.FROM_NEWEST else None


def _place(arrival: Arrival) -> str:
    _, spot, depth = arrival.landing
    if spot is Spot.FROM_NEWEST and not depth:
        return f"{arrival.label} puts it after the newest message."
    return _PLACES[spot].format(host=arrival.label, depth=depth)


def _text_cause(home: Arrival, away: Arrival) -> str:
    """Returns an empty text if the only cause may be a macro that the host has and the replay does not."""
    is_unsure, card = False, home.replay.generations[home.turn].speaker
    for one, other in ((away, home), (home, away)):
        text, others = one.landing.text, other.landing.text
        if set(_DECORATOR.findall(text)).difference(_DECORATOR.findall(others)):
            return f"{one.label} shows its decorators (@@ lines) to the model."
        if (nickname := card.text("nickname")) and text.strip() == others.strip().replace(
            card.name, nickname
        ):
            return f"{one.label} uses the card’s nickname for {{{{char}}}}."
        host, item = host_of(one.replay.request.profile), one.replay.lore_on(one.turn).by_row[one.row]
        for name in _MACRO.findall(text):
            if name in _MACRO.findall(others):
                continue
            if Feature.MACROS not in item.features or not host.knows_macro(name.lower()):
                return f"{one.label} leaves the macro {{{{{name}}}}} in the text."
            is_unsure = True
    return "" if is_unsure else f"{away.label} gives the model another text."


def _excerpt(text: str, start: int) -> str:
    if not text:
        return "The model gets no text."
    return f"The model reads “{'…' * bool(start)}{one_line(text[start:], _SHOWN)}”"
