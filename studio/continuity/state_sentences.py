"""An entity's state as sentences, from a template for each category."""

import re
from collections.abc import Mapping

from studio.continuity.ledger import EntityState, folded
from studio.continuity.prose.language import english
from studio.continuity.records import Category
from studio.continuity.values import says_dead, suits_the_dead

TEMPLATES = {
    Category.LOCATION: "{name} is at {value}.",
    Category.APPEARANCE: "{name} looks like this: {value}.",
    Category.POSSESSION: "{name} has: {value}.",
    Category.KNOWLEDGE: "{name} knows: {value}.",
    Category.RELATIONSHIP: "{name} has these ties: {value}.",
    Category.STATUS: "{name} is {value}.",
    Category.ACTIVITY: "{name} is {value}.",
    Category.POSTURE: "{name} is {value}.",
    Category.PHYSICAL: "{name} is in this condition: {value}.",
    Category.EMOTIONAL: "{name} feels {value}.",
}
_OF_THE_LIVING = (Category.ACTIVITY, Category.POSTURE, Category.EMOTIONAL)
_SLOT = re.compile(r"(?<!\{)\{(name|value)\}")
_HAS_PREPOSITION = re.compile(
    r"(?:at|in|on|by|near|inside|outside|under|behind|beside|aboard|ashore|upstairs|downstairs|with)\b"
)


def state_sentences(name: str, state: EntityState, templates: Mapping[Category, str]) -> str:
    """A category whose template is empty is left out, and so is what the dead were last doing and feeling."""
    is_dead = says_dead(map(folded, state.get(Category.STATUS, ())))
    sentences = []
    for category, values in state.items():
        has_ended = is_dead and category in _OF_THE_LIVING
        told = [each for each in values if not has_ended or suits_the_dead(folded(each))]
        if told and (template := templates[category].strip()):
            told = list(map(_with_article, told)) if " at {value}" in template else told
            sentences.append(_filled(template, name, told))
    return " ".join(sentences)


def _with_article(place: str) -> str:
    """Turns “harbour” into “the harbour”, and leaves “Cold Lock”, “her room” and “home” alone."""
    words, language = place.split(), english()
    is_bare = place.islower() and "'" not in folded(place) and language.determiners.isdisjoint(words)
    is_common = bool(words) and language.is_place(words[-1]) and place not in ("home", "school")
    return f"the {place}" if is_bare and is_common and not _HAS_PREPOSITION.match(place) else place


def _filled(template: str, name: str, values: list[str]) -> str:
    value = ("; " if any("," in each for each in values) else ", ").join(values)
    if _HAS_PREPOSITION.match(folded(value)):
        template = template.replace(" at {value}", " {value}")
    if value.endswith((".", "!", "?", "。")):
        template = template.replace("{value}.", "{value}")
    return _SLOT.sub(lambda slot: name if slot[1] == "name" else value, template)
