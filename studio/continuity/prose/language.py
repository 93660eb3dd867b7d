"""A language's word lists, from resources/prose."""

import re
import tomllib
from collections import defaultdict
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from studio.common.locations import resources_folder

UNLISTED = "?"  # the plain form of a verb that is in no list
_NESTED = {"large", "annexes"}, {"large", "rooms"}, {"annexes", "rooms"}, {"buildings", "rooms"}


class Form(Enum):
    PLAIN = auto()
    PRESENT = auto()  # of the third person
    PAST = auto()
    ONGOING = auto()


FINITE = Form.PRESENT, Form.PAST


class VerbForm(NamedTuple):
    plain: str
    form: Form


class Language:
    def __init__(self, code: str) -> None:
        data = tomllib.loads((resources_folder() / "prose" / f"{code}.toml").read_text(encoding="utf-8"))
        self.words = {name: frozenset(text.split()) for name, text in data["words"].items()}
        self.verbs = {name: frozenset(text.split()) for name, text in data["verbs"].items()}
        self.kinds: dict[str, set[str]] = {}  # by verb, the lists that have it
        for kind, verbs in self.verbs.items():
            for verb in verbs:
                self.kinds.setdefault(verb, set()).add(kind)
        self.forms: dict[str, VerbForm] = {}
        for plain in sorted({each.partition("_")[0] for verbs in self.verbs.values() for each in verbs}):
            for word, form in _inflected(plain, data["irregular"].get(plain, "").split()):
                self.forms.setdefault(word, VerbForm(plain, form))
        self.long_ago = re.compile(rf"\b(?:{'|'.join(data['phrases']['long_ago'])})")
        self.elsewhen = re.compile(rf"\b(?:{'|'.join(data['phrases']['elsewhen'])})\b")
        self.later: list[str] = data["phrases"]["later"]
        # By place word, the size and number of each line of the file that has it.
        self.places: defaultdict[str, set[tuple[str, int]]] = defaultdict(set)
        for size, lines in data["places"].items():
            for number, line in enumerate(lines):
                for word in line.split():
                    self.places[word].add((size, number))
        self.words["openers"] |= self.words["conjunctions"]
        self.noun_stops = self.words["stops"] | self.words["particles"] | self.words["adverbs"]
        self.determiners = self.words["definite"] | self.words["possessive"] | self.words["indefinite"]
        self._no_verbs = self.noun_stops | self.determiners | self.words["helpers"] | self.words["talk"]
        # The words that may begin a clause in the middle of a sentence.
        self.telling = {*self.forms, *self.words["grips"], "i", "you", "he", "she"}
        self.phrasal = frozenset(each for verbs in self.verbs.values() for each in verbs if "_" in each)
        self._irregular = data["irregular"]
        pairs = ((form, plain) for plain, forms in self._irregular.items() for form in forms.split())
        self.irregular_forms = {form: plain for form, plain in pairs if form not in self.words["also_nouns"]}

    def verb(self, word: str) -> VerbForm | None:
        """Reads a word that stands where a verb would. One that is in no list is judged by its ending."""
        if (known := self.forms.get(word)) or not word.isalpha() or word in self._no_verbs:
            return known
        endings = ("ed", Form.PAST), ("ing", Form.ONGOING), ("ss", Form.PLAIN), ("s", Form.PRESENT)
        return VerbForm(UNLISTED, next((form for end, form in endings if word.endswith(end)), Form.PLAIN))

    def are_apart(self, one: str, other: str) -> bool:
        """Tells whether the lists rule out that two kinds of place are the same, or one inside the other."""
        lines, others = self.places.get(one), self.places.get(other)
        if not (lines and others and lines.isdisjoint(others)):
            return False
        sizes, other_sizes = {size for size, _ in lines}, {size for size, _ in others}
        return bool(sizes & other_sizes) or not any(
            {size, other_size} in _NESTED for size in sizes for other_size in other_sizes
        )

    def is_place(self, word: str) -> bool:
        return word in self.places or word in self.words["rooms"] or word in self.words["regions"]

    def participle(self, plain: str) -> str:
        regular = {"stab": "stabbed"}.get(plain) or f"{plain.removesuffix('e')}ed"
        return str(self._irregular.get(plain, regular).split()[-1])


def _inflected(plain: str, irregular: list[str]) -> list[tuple[str, Form]]:
    """Gives both spellings where a last letter may double. The wrong one is in no text."""
    soft = re.sub(r"(?<=[^aeiou])y$", "i", plain)
    bare = re.sub(r"ie$", "y", plain).removesuffix("e") if plain != "be" else plain
    present = {"have": "has", "be": "is"}.get(plain) or soft + (
        "es" if re.search(r"(?:[sxzio]|[cs]h)$", soft) else "s"
    )
    doubled = plain + plain[-1]
    pasts = [*irregular[:1], soft.removesuffix("e") + "ed", doubled + "ed"]
    ongoing = [(each + "ing", Form.ONGOING) for each in (bare, plain, doubled)]
    return [*((each, Form.PAST) for each in pasts), (plain, Form.PLAIN), (present, Form.PRESENT), *ongoing]


@cache
def english() -> Language:
    return Language("en")
