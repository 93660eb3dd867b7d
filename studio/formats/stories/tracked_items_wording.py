"""What the two tracked items tell the model.

How PawScript escapes a quote is not documented. So its strings hold no quote, and never the character's name.
"""

import re

from studio.continuity.records import Mind

_SCRIPT_MARKS = re.compile(r"[<>{}$\\\x00-\x1f\x7f]")


def safe_name(name: str) -> str:
    """Removes whatever could open or close an expression."""
    return " ".join(_SCRIPT_MARKS.sub(" ", name).replace('"', "”").split()) or "the character"


def texts(mind: Mind, name: str, mindspace: str, impressions: str) -> tuple[dict[str, str], dict[str, str]]:
    """Returns the mindspace's texts, then the impressions'. The last two arguments are their variables."""
    voice = (
        f"Each entry is one sentence in the first person, in which “I” is {name} and never the player. "
        f"It holds only what {name} could know."
    )
    return (
        {
            "description": f"What stays at the back of the mind of {name} from day to day. "
            f"Its length is {mind.mindspace_size}. {voice}",
            "updateInstructions": _mindspace_rules(mind, name, f"${mindspace}", f"${impressions}"),
            "formatExample": '- "I still have not decided whether that promise was meant."',
        },
        {
            "description": f"What has lately struck {name}, oldest first. "
            f"Its greatest length is {mind.impressions_size}. {voice}",
            "updateInstructions": _impressions_rules(mind, name, f"${impressions}"),
            "formatExample": '- "I noticed how quickly the subject was changed."',
        },
    )


def _mindspace_rules(mind: Mind, name: str, own: str, impressions: str) -> str:
    size = mind.mindspace_size
    fill = _either(
        f"{own}.count() < {size}",
        f"The list is short by {{{size} - {own}.count()}}. Add that many things that occupy the character "
        "at present. Choose live concerns, not biography.",
        f"The list is full. Its length must stay {size}.",
    )
    promote = _either(
        f"{impressions}.count() >= {mind.impressions_size}",
        f"One impression is about to fade: {{{impressions}.first()}} Weigh it, and no other, against the "
        "entry here that matters least to the character. If it would be felt for longer, put it in the "
        "place of that one entry, reworded as a lasting thought. If not, replace nothing.",
        "No impression is due this turn, so replace nothing. Adding what is missing is still allowed.",
    )
    return (
        f"This list belongs to {name}, called the character below.\n\n{fill}\n\n{promote}\n\n"
        "Copy every other entry word for word, in its place."
    )


def _impressions_rules(mind: Mind, name: str, own: str) -> str:
    size = mind.impressions_size
    trim = _either(
        f"{own}.count() >= {size}",
        f"Delete the top {{{own}.count() - {size - 1}}} of the entries, whether or not the character was "
        "there this turn, and whether or not any was kept elsewhere.",
        "",
    )
    return (
        f"This list belongs to {name}, called the character below.\n\n"
        "If the character was there this turn, add exactly one entry at the bottom: the moment that struck "
        f"the character most. If not, add none.\n\n{trim}\n\n"
        "Copy every other entry word for word and in order. Never invent entries to lengthen the list."
    )


def _either(test: str, then: str, otherwise: str) -> str:
    return f'<<if({test}, format_text("{then}"), "{otherwise}")>>'
