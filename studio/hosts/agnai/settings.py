"""The two settings of Agnai's generation preset that concern lore."""

from math import ceil

from studio.lore.field import Field, Kind
from studio.lore.profile import Profile

DEPTH: Field[float] = Field(
    "agnai_depth", Kind.NUMBER, "Scan depth",
    "How many recent messages are searched. Agnai calls it the memory depth, and reads 0 as 50.",
    50, 50, world_info="", limits=(0, 1000),
)  # fmt: skip
LIMIT: Field[float] = Field(
    "agnai_budget", Kind.NUMBER, "Budget",
    "Lore stays below this many tokens. Agnai calls it the memory context limit, and reads 0 as 500.",
    500, 500, world_info="",
)  # fmt: skip
PRESET_NAMES = {"memoryDepth": DEPTH, "memoryContextLimit": LIMIT}


def depth_of(profile: Profile) -> int:
    return max(int(profile.get(DEPTH) or DEPTH.default), 0)


def budget_of(profile: Profile) -> int:
    """Totals are whole and must stay below it, so a fraction rounds up."""
    limit = profile.get(LIMIT) if profile.budget is None else profile.budget
    return max(ceil(limit or LIMIT.default), 1)
