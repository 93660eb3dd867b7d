"""Words for the verdicts that need nothing but their own detail."""

import math
from dataclasses import dataclass, field

from studio.common.english import counted, figure, quoted
from studio.hosts.sillytavern.explain.notes import QUIRK
from studio.hosts.sillytavern.scan import verdicts
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.hosts.sillytavern.scan.groups import GroupLoss


@dataclass
class Wording:
    sentence: str
    related: list[ScanEntry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def word_roll(item: ScanEntry, draw: float) -> Wording:
    chance = item.probability or 0
    if math.isnan(chance):
        return Wording("Rolls, but has no chance set", notes=[f"{QUIRK}without a chance, every roll fails."])
    # Rounded up, so that a failed roll never reads as equal to the chance.
    return Wording(
        f"Rolled {figure(math.ceil(round(draw * 1000, 9)) / 10)}, over its chance of {figure(chance)}%"
    )


def word_group_loss(reason: verdicts.Reason, loss: GroupLoss) -> Wording:
    group, rival = quoted(loss.group), loss.rival.label
    sentence = f"Lost the group {group} to {rival}"
    match reason:
        case verdicts.GROUP_STICKY:
            note = f"{rival} is sticky, and holds the group."
        case verdicts.GROUP_SCORE:
            note = f"It matched {counted(loss.own, 'key')}; {rival} matched {figure(loss.against)}."
        case verdicts.GROUP_TAKEN:
            note = f"{rival} had fired in an earlier pass."
        case verdicts.GROUP_PRIORITY:
            note = f"{rival} has priority in the group."
        case verdicts.GROUP_DRAW:
            note = f"It lost the draw, with a weight of {figure(loss.own)} in {figure(loss.against)}."
        case verdicts.GROUP_COOLDOWN:
            sentence = f"Dropped from the group {group}: its cooldown is running"
            note = f"{QUIRK}in a group, a cooldown removes even a sticky entry."
        case _:
            sentence = f"Dropped by a quirk, because {rival} lost twice"
            note = f"{QUIRK}when groups remove one entry twice, the last candidate goes too, whatever it is."
    return Wording(sentence, [loss.rival], [note])
