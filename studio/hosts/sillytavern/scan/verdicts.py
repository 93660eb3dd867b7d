"""What the scan records as it goes. Nothing here is put into words until someone asks."""

from dataclasses import dataclass
from typing import Any

from studio.engine.results import Outcome
from studio.hosts.sillytavern.scan.keys import Key


@dataclass(frozen=True, slots=True, eq=False)
class Reason:
    name: str  # printed by `simulate --json`, so it never changes
    outcome: Outcome
    stage: int  # how far the entry got; of several passes, the first that got furthest is kept


# The remarks say what the verdict's detail is.
TRIGGER = Reason("generation-kind", Outcome.BLOCKED, 1)
CHARACTER = Reason("character-filter", Outcome.BLOCKED, 1)
DELAY = Reason("delay", Outcome.BLOCKED, 1)
COOLDOWN = Reason("cooldown", Outcome.BLOCKED, 1)  # the message count at which it ends
AWAITS_RECURSION = Reason("awaits-recursion", Outcome.BLOCKED, 1)
CHAT_ONLY = Reason("excluded-from-recursion", Outcome.BLOCKED, 1)
FORBIDDEN = Reason("dont-activate", Outcome.BLOCKED, 2)
SECONDARY = Reason("secondary-keys", Outcome.BLOCKED, 2)  # for each secondary key, whether it matched
GROUP_STICKY = Reason("group-sticky", Outcome.BLOCKED, 3)  # a GroupLoss, as for all of this stage
GROUP_COOLDOWN = Reason("group-cooldown", Outcome.BLOCKED, 3)
GROUP_SCORE = Reason("group-score", Outcome.BLOCKED, 3)
GROUP_TAKEN = Reason("group-already-fired", Outcome.BLOCKED, 3)
GROUP_PRIORITY = Reason("group-priority", Outcome.BLOCKED, 3)
GROUP_DRAW = Reason("group-draw", Outcome.BLOCKED, 3)
GROUP_BYSTANDER = Reason("group-bystander", Outcome.BLOCKED, 3)
ROLL = Reason("probability", Outcome.BLOCKED, 4)  # the draw
OVER_BUDGET = Reason("over-budget", Outcome.CUT, 4)  # the count that it would have made
AFTER_OVERFLOW = Reason("after-overflow", Outcome.CUT, 4)
KEY = Reason("key", Outcome.FIRED, 5)
CONSTANT = Reason("constant", Outcome.FIRED, 5)
DECORATOR = Reason("activate", Outcome.FIRED, 5)
SIMILAR = Reason("similarity", Outcome.FIRED, 5)
STICKY = Reason("sticky", Outcome.STICKY, 5)

# The reason, the pass (from 0), the primary key that matched if one was needed, and the detail.
Verdict = tuple[Reason, int, Key | None, Any]
