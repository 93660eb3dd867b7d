"""A language's word lists, from resources/prose."""

import re
import tomllib
from collections import defaultdict
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from studio.common.locations import resources_folder


class Form(Enum):
    PLAIN = auto()
    PRESENT = auto()  # of the third person
    PAST = auto()
    ONGOING = auto()


class VerbForm(NamedTuple):
    plain: str
    form: Form


class Language:
    def __init__(self, code: str) -> None:
        data = tomllib.loads((resources_folder() / "prose" / f"{code}.toml").read_text(encoding="utf-8"))
        self.words = {name: frozenset(text.split()) for name, text in data["words"].items()}
        self.verbs = {name: frozenset(text.split()) for name, text in data["verbs"].items()}
        self.forms: dict[str, VerbForm] = {}
        for plain in sorted({each.partition("_")[0] for verbs in self.verbs.values() for each in verbs}):
            for word, form in _inflected(plain, data["irregular"].get(plain, "").split()):
                self.forms.setdefault(word, VerbForm(plain, form))
        self.elsewhen = re.compile(rf"\b(?:{'|'.join(data['phrases']['elsewhen'])})\b")
        self.later: list[str] = data["phrases"]["later"]
        # By place word, the lines of the file that have it.
        self.places: defaultdict[str, set[int]] = defaultdict(set)
        for number, line in enumerate(data["phrases"]["places"]):
            for word in line.split():
                self.places[word].add(number)
        self.noun_stops = self.words["stops"] | self.words["particles"] | self.words["adverbs"]
        self.phrasal = frozenset(each for verbs in self.verbs.values() for each in verbs if "_" in each)
        self._irregular = data["irregular"]
        pairs = ((form, plain) for plain, forms in self._irregular.items() for form in forms.split())
        self.irregular_forms = {form: plain for form, plain in pairs if form not in self.words["also_nouns"]}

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
