"""What a ledger's values mean, as far as their English words tell."""

import re
from collections.abc import Iterable

_DEAD = re.compile(
    r"(?:(?:is|was|now|long|found|confirmed|shot|stone) )*"
    r"(?:dead|deceased|died|dies|killed|slain|murdered|executed|perished|drowned)"
    r"(?:$|\s*[,.;:(!–—]| - | (?:by|in|at|of|from|on|since|after|during|and buried)\b)"
)
_ALIVE = re.compile(
    r"\b(?:alive|living|revived|resurrected|reborn|risen|raised|reanimated|undead|ghost|spirit|zombie|vampire"
    r"|not dead|presum\w+|believed|supposedly|apparently|officially|rumou?red|faked?|feign\w*)\b|\?"
)
_AT_REST = re.compile(
    r"\b(?:none|nothing|dead|lying|lies|laid|buried|rest\w*|slumped|sprawled|prone|supine|still|motionless"
    r"|limp|hanging|floating|rotting|decaying|being)\b"
)
_ONE_OF_MANY = re.compile(
    r"(?:an?|some|his|her|their|own|half|one|two|three|four|five|six|ten|several|many|few|no) |\W?\d"
)
_ONLY_ONE = re.compile(r"the |.*\w's ")
_EVERYDAY = re.compile(
    r"\b(?:none|nothing|money|cash|gold|silver|copper|coin|purse|wallet|food|bread|water|wine|ale|beer|potion"
    r"|\w*sword|blade|sabre|saber|rapier|cutlass|katana|knife|dagger|axe|mace|club|spear|staff|wand|\w*bow"
    r"|quiver|shield|armou?r|helmet|\w*gun|pistol|revolver|rifle|musket|blaster|ammo|ammunition|weapon"
    r"|torch|lantern|lamp|candle|flashlight|lighter|rope|bag|\w*pack|satchel|pouch|flask|canteen|waterskin"
    r"|bedroll|blanket|tent|kit|gear|cloak|coat|hat|uniform|clothing|horse|car|\w*phone|radio|laptop|watch"
    r"|badge|ticket|passport|pen|pencil|notebook|umbrella|cup|mug|glass|bottle|drink|\w+[^su\W]s)$"
)
_WITHIN = re.compile(r"(?:by|beside|near|behind|under|next to|in front of|upstairs|downstairs|inside)\b")


def says_dead(statuses: Iterable[str]) -> bool:
    """The latest value that speaks of life or death decides."""
    for status in reversed(list(statuses)):
        if _ALIVE.search(status):
            return False
        if _DEAD.match(status):
            return True
    return False


def suits_the_dead(value: str) -> bool:
    return _AT_REST.search(value) is not None


def is_one_thing(value: str) -> bool:
    """“The sword”, “Ada’s sword” and “brass key” are; “a key”, “sword” and “coins” are not."""
    if _ONE_OF_MANY.match(value):
        return False
    return bool(_ONLY_ONE.match(value)) or not _EVERYDAY.search(value)


def without_article(value: str) -> str:
    return value.removeprefix("the ")


def are_apart(place: str, other: str) -> bool:
    """“The inn” is not apart from “the inn’s cellar”, or from “by the fire”."""
    words, others = (set(re.findall(r"\w+", without_article(each))) for each in (place, other))
    return not (words <= others or others <= words or _WITHIN.match(place) or _WITHIN.match(other))
