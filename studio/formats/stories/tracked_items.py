"""A mind as a pair of Infinite Worlds tracked items, alone or inside a world file.

How PawScript escapes a quote is not documented. So its strings hold no quote, and never the character's name.
"""

import hashlib
import re
from collections.abc import Collection, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from studio.common.errors import Notice
from studio.continuity.records import Mind
from studio.formats.codec import FormatError, NoticeCollector
from studio.formats.io.backups import change_in_place, kept_in, replace_file
from studio.formats.io.decoding import check_rewritable, decode_text
from studio.formats.io.files import errors_named, file_bytes
from studio.formats.io.json_text import dump_json, json_part, parse_json

_SCRIPT_MARKS = re.compile(r"[<>{}$\\\x00-\x1f\x7f]")


def _safe_name(name: str) -> str:
    """Removes whatever could open or close an expression."""
    return " ".join(_SCRIPT_MARKS.sub(" ", name).replace('"', "”").split()) or "the character"


def _instructions(
    mind: Mind, name: str, mindspace: str, impressions: str
) -> tuple[dict[str, str], dict[str, str]]:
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


Item = dict[str, Any]
# In this order, so that the oldest impression is judged before it is removed.
_TITLES = ("Background Mindspace", "Immediate Impressions")
# What a user may have set in the world's editor, or referred to in a trigger.
_KEPT = ("id", "variableName", "initialValue", "initialValueBasedOnPC", "visibility")
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def tracked_items(mind: Mind) -> list[Item]:
    return merged_items(mind, [])


def merged_items(mind: Mind, existing: Sequence[Item]) -> list[Item]:
    """Puts the mind's pair in the places of its earlier one, or else at the end."""
    name = _safe_name(mind.name)
    rows = [_earlier_row(existing, _fresh_id(mind, title, ()), f"{title}: {name}") for title in _TITLES]
    found = sorted({row for row in rows if row is not None})
    others = [item for row, item in enumerate(existing) if row not in found]
    pair = [
        _identity(mind, title, {} if row is None else existing[row], others)
        for title, row in zip(_TITLES, rows, strict=True)
    ]
    texts = _instructions(mind, name, *(item["variableName"] for item in pair))
    items = list(existing)
    for item, text, position, row in zip(
        pair, texts, _positions(existing, found), [*found, None, None], strict=False
    ):
        finished = item | text | {"positionInList": position}
        if row is None:
            items.append(finished)
        else:
            items[row] = finished
    return items


def write_items(mind: Mind, path: Path) -> list[str]:
    """Returns a sentence that names the backup, if one was made."""
    return kept_in(replace_file(path, dump_json(tracked_items(mind)), mind.id))


def merge_into_world(mind: Mind, path: Path) -> tuple[Notice, ...]:
    """Rewrites the world file, keeping a copy. The notices say where, and what had to be repaired."""
    notices = NoticeCollector()
    with errors_named(path.name):
        text = decode_text(before := file_bytes(path), notices)
        world = parse_json(json_part(text), notices)
        items = _items_of(world)
        check_rewritable(notices.legacy_encoding)
    indent = re.search(r"\n( +)\S", text)
    merged = {**world, "trackedItems": merged_items(mind, items)}
    after = dump_json(merged, indent=len(indent[1]) if indent else 2)
    if after != before:
        notices.info(change_in_place(path, before, after))
    return notices.all()


def _items_of(world: Any) -> list[Item]:
    if not isinstance(world, dict) or not {"trackedItems", "possibleCharacters", "authorStyle"} & set(world):
        raise FormatError(
            "this is not an Infinite Worlds world. Export the whole world as JSON, and pick that."
        )
    items = [] if world.get("trackedItems") is None else world["trackedItems"]
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise FormatError("its “trackedItems” is not a list of tracked items.")
    return items


def _earlier_row(items: Sequence[Item], item_id: str, name: str) -> int | None:
    """The id finds it after the character is renamed; the name, if its fields were copied by hand."""
    by_id = (row for row, item in enumerate(items) if item.get("id") == item_id)
    by_name = (row for row, item in enumerate(items) if str(item.get("name")).casefold() == name.casefold())
    return next(by_id, next(by_name, None))


def _identity(mind: Mind, title: str, earlier: Item, others: Sequence[Item]) -> Item:
    fresh = {
        "id": _fresh_id(mind, title, [item.get("id") for item in others]),
        "name": f"{title}: {_safe_name(mind.name)}",
        "positionInList": 0,
        "dataType": "yaml",
        "visibility": "ai_only",
        "description": "",
        "updateInstructions": "",
        "formatExample": "",
        "enforceFormat": True,
        "formatSchema": "- text",
        "initialValue": "",
        "initialValueBasedOnPC": "same",
        "autoUpdate": True,
        "variableName": _fresh_variable(mind, title, [item.get("variableName") for item in others]),
        "driftAcknowledgedForName": None,
    }
    kept = {key: value for key, value in earlier.items() if key not in fresh or (key in _KEPT and value)}
    if not _VARIABLE.fullmatch(str(kept.get("variableName", ""))):
        kept.pop("variableName", None)
    return fresh | kept


def _fresh_id(mind: Mind, title: str, taken: Collection[object]) -> str:
    """Letters and digits only: an import replaces any other id."""
    ids = (f"M{_digest(f'{mind.id} {title} {attempt}')[:8]}" for attempt in count())
    return next(each for each in ids if each not in taken)


def _fresh_variable(mind: Mind, title: str, taken: Collection[object]) -> str:
    name = mind.name.lower()
    words = re.findall(r"[a-z0-9]+", name)
    if " ".join(words) != name or not words:  # something was left out, so two names could look alike
        words.append(_digest(name)[:6])
    stem = "_".join([*title.lower().split(), *words])
    names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
    return next(each for each in names if each not in taken)


def _positions(items: Sequence[Item], found: Sequence[int]) -> list[int]:
    spelled = (re.fullmatch(r"(\d{1,9})(\.0+)?", str(item.get("positionInList"))) for item in items)
    held = [int(each[1]) if each else None for each in spelled]
    end = max([len(items), *(each + 1 for each in held if isinstance(each, int))])
    own = sorted({each for row in found if isinstance(each := held[row], int)})
    return [*own, end, end + 1][:2]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
