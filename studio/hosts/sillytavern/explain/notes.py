"""Remarks on an entry that hold on every turn, and words for the simplest verdicts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from studio.common.english import counted, figure, listed, quoted
from studio.engine.explanations import unused_secondary_notes
from studio.engine.javascript.regex import has_regex_shape
from studio.formats.sillytavern import generation_settings as declared
from studio.hosts.sillytavern.generation.placement import position_of
from studio.hosts.sillytavern.macros.expansion import Macros
from studio.hosts.sillytavern.macros.names import as_typed
from studio.hosts.sillytavern.macros.usage import entry_outlines
from studio.hosts.sillytavern.scan import verdicts
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.hosts.sillytavern.scan.groups import GroupLoss
from studio.hosts.sillytavern.scan.keys import PlainKey
from studio.lore import fields

QUIRK = "Unusual rule in SillyTavern: "
NOT_SIMULATED = "Not simulated: "


def entry_notes(item: ScanEntry, macros: Macros) -> Iterator[str]:
    yield from item.key_problems()
    yield from dict.fromkeys(_key_notes(item))
    if position_of(item) is None:
        is_outlet = item.entry.get(fields.POSITION) == fields.Position.OUTLET
        yield (
            f"{QUIRK}its outlet has no name, so when it fires it uses budget but is not inserted."
            if is_outlet
            else f"{QUIRK}it has no known position, so when it fires it uses budget but is not inserted."
        )
    if math.isnan(item.order):
        yield f"{QUIRK}it has no order, so it ties with every entry and can change the ranking of others."
    yield from _unpredictable(item, macros)


def _key_notes(item: ScanEntry) -> Iterator[str]:
    for key in (*item.keys, *item.secondary):
        if isinstance(key, PlainKey) and has_regex_shape(key.text):
            yield f"{quoted(key.text)} is not a valid JavaScript regex, so it is searched for as plain text."
        elif key and not key.text:
            yield f"{QUIRK}a key of nothing but spaces matches nearly any text."
    yield from unused_secondary_notes(item)


def _unpredictable(item: ScanEntry, macros: Macros) -> Iterator[str]:
    if names := sorted({name for outline in entry_outlines(item, macros) for name in outline.unpredictable}):
        spelled = listed(list(map(as_typed, names)), most=5)
        yield f"{NOT_SIMULATED}{spelled}. SillyTavern may put other text there."
    if has_template(item):
        yield f"{NOT_SIMULATED}its <% … %> template, which an extension may run."
    if item.entry.get(fields.VECTORIZED) and not macros.setup.get(declared.VECTORS_ON):
        yield "It is vectorized, but vector matching is off in this profile."


def has_template(item: ScanEntry) -> bool:
    return "%>" in item.raw_text.partition("<%")[2]


@dataclass
class Wording:
    sentence: str
    related: list[ScanEntry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def word_roll(item: ScanEntry, draw: float) -> Wording:
    chance = item.probability or 0
    if math.isnan(chance):
        return Wording(
            "Uses the chance, but none is set", notes=[f"{QUIRK}without a chance, every roll fails."]
        )
    # Rounded up, so that a failed roll never reads as equal to the chance.
    return Wording(
        f"Rolled {figure(math.ceil(round(draw * 1000, 9)) / 10)}, over its chance of {figure(chance)}%"
    )


def word_group_loss(reason: verdicts.Reason, loss: GroupLoss) -> Wording:
    group, rival = quoted(loss.group), loss.rival.label
    sentence = f"Lost the group {group} to {rival}"
    match reason:
        case verdicts.GROUP_STICKY:
            note = f"{rival} is sticky, so it wins the group."
        case verdicts.GROUP_SCORE:
            note = f"It matched {counted(loss.own, 'key')}; {rival} matched {figure(loss.against)}."
        case verdicts.GROUP_TAKEN:
            note = f"{rival} had fired in an earlier pass."
        case verdicts.GROUP_PRIORITY:
            note = f"{rival} has priority in the group."
        case verdicts.GROUP_DRAW:
            note = (
                f"It lost the random choice, with a weight of {figure(loss.own)} in {figure(loss.against)}."
            )
        case verdicts.GROUP_COOLDOWN:
            sentence = f"Dropped from the group {group}: its cooldown is running"
            note = f"{QUIRK}in a group, a cooldown removes even a sticky entry."
        case _:
            sentence = f"Dropped by an unusual rule, because {rival} lost twice"
            note = f"{QUIRK}when groups remove one entry twice, the last candidate goes too, whatever it is."
    return Wording(sentence, [loss.rival], [note])
