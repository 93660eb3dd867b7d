"""Where the entries that fired go in the prompt."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from studio.engine.landing import Landing, Spot
from studio.formats.risu.decorators import AFTER, AFTER_PLACES, BEFORE, DEPTH, REVERSE_DEPTH, Rules, trimmed
from studio.hosts.risuai.loaded_lore import ScanEntry
from studio.hosts.risuai.scan import RisuChat, Turn

LOREBOOK, END, AT_DEPTH = "lorebook", "end", "at_depth"
Placed = dict[str, Any]  # a message's role and text, and in the chat its depth


def target_of(injected: ScanEntry, turn: Turn) -> ScanEntry | None:
    injection = turn.source(injected).rules.injection
    names = ((each, turn.source(each).comment or f"lorebook {each.rank}") for each in turn.placed)
    return next((each for each, name in names if injection and name == injection.target), None)


def part_of(rules: Rules) -> str:
    """Returns an empty text where the user's template decides, or the entry is placed nowhere."""
    if rules.place == REVERSE_DEPTH or (rules.place == DEPTH and rules.depth > 0):
        return AT_DEPTH
    if rules.place == DEPTH:
        return "" if rules.depth else END
    if rules.place in (BEFORE, *AFTER_PLACES):
        return BEFORE if rules.place == BEFORE else AFTER
    return "" if rules.place or rules.injection else LOREBOOK


def lay_out(turn: Turn, chat: RisuChat, spoken: int) -> dict[str, list[Placed]]:
    """`spoken` counts the messages that are not blank."""
    texts = _texts(turn)
    parts: defaultdict[str, list[tuple[Rules, Placed]]] = defaultdict(list)
    for item in reversed(turn.placed):
        rules = turn.source(item).rules
        parts[part_of(rules)].append(
            (rules, {"role": rules.role, "text": trimmed(chat.expanded(texts[item]))})
        )
    parts[BEFORE].reverse()
    parts[END].sort(key=lambda each: each[0].role == "assistant")
    messages = {name: [each for _, each in parts[name]] for name in (LOREBOOK, BEFORE, AFTER, END)}
    messages[AT_DEPTH] = list(_in_chat(parts[AT_DEPTH], spoken))
    return {
        name: kept for name, listed in messages.items() if (kept := [each for each in listed if each["text"]])
    }


def landings(turn: Turn, chat: RisuChat) -> dict[int, Landing]:
    found = {}
    for item in turn.fired:
        source = turn.source(item)
        rules, text = source.rules, chat.expanded(source.text)
        if (part := part_of(rules)) in (AT_DEPTH, END):
            spot = Spot.FROM_OLDEST if part == AT_DEPTH and rules.place == DEPTH else Spot.FROM_NEWEST
            found[item.row] = Landing(text, spot, max(int(rules.depth), 0))
        elif part:
            found[item.row] = Landing(text)
        else:
            found[item.row] = Landing(text, Spot.NOWHERE if rules.place == DEPTH else Spot.ON_REQUEST)
    return found


def _texts(turn: Turn) -> dict[ScanEntry, str]:
    texts = {item: turn.source(item).text for item in turn.placed}
    for item in turn.injected:
        source = turn.source(item)
        if (injection := source.rules.injection) and (target := target_of(item, turn)):
            if injection.operation == "replace":
                texts[target] = texts[target].replace(injection.sought, source.text, 1)
            else:
                both = (source.text, texts[target])
                texts[target] = " ".join(both if injection.operation == "prepend" else both[::-1])
    return texts


def _in_chat(entries: list[tuple[Rules, Placed]], spoken: int) -> Iterator[Placed]:
    listed: list[Placed | None] = [None] * (spoken + 1) if entries else []  # a marker opens the chat
    for rules, message in entries:
        listed.insert(
            max(min(rules.depth if rules.place == DEPTH else len(listed) - rules.depth, 1 << 30), -1 << 30),
            message,
        )
    placed = [(at, each) for at, each in enumerate(listed) if each]
    for before, (at, message) in enumerate(placed):
        yield {"depth": min(spoken + 1 - (at - before), spoken), **message}
