"""Turns the names of files and headings into titles and keys."""

import re
import unicodedata
from collections.abc import Iterable

_NOTION_ID = re.compile(r"[ _-][0-9a-f]{32}$")
# “01 - Harbor”, “2. Harbor”, “1.2 Harbor” and “202401311200 Harbor”, but not “7 Seas” or “3-Eyed Crow”.
_SORT_PREFIX = re.compile(
    r"^(?:\d{1,3}(?:\.\d+)*[a-z]?(?:[.)_]\s*|\s+[-–—]\s*|[-–—]\s+)|(?:0\d+|\d{8,14}|\d+(?:\.\d+)+)[\s_-]+"
    r"|\d{4}-\d\d-\d\d[\s_–—-]+)(?=\W*[^\W\d])"
)
_ORNAMENT = r"[\s_*~=`#!@+•·|:\u200b-\u200d\u2190-\u2bff\ufe0f\U0001f000-\U0001faff]"
_ORNAMENTS = re.compile(rf"^(?:{_ORNAMENT}|-)+|(?<!{_ORNAMENT})(?:(?![#+!]){_ORNAMENT})+$")
_EMPHASIS = re.compile(r"\*+|`|~~|\\(?=\W)")
_ASIDE = re.compile(r"\s*[(（][^()（）]*[)）]$")
_SUBTITLE = re.compile(r": | [-–—|] |, (?=the )", re.IGNORECASE)
_NO_NAME = re.compile(
    r"(?i)[\W\d_]*|.*(?:\{\{|<%).*|null|none|(?:untitled|unbenannt|sans titre|sin título|sem título"
    r"|senza titolo|без названия|未命名|無題のファイル|無題|무제|new note|pasted notes)"
    r"(?: note| document)?[\W\d]*"
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
# These name a part of something, and say nothing by themselves.
_PART = re.compile(
    r"(?i)readme|index|home|about|overview|intro(?:duction)?|summary|description|notes?|general|basics|details"
    r"|info(?:rmation|box)?|misc(?:ellaneous)?|other|trivia|gallery|references|see also|(?:external )?links"
)
_ASPECT = re.compile(
    r"(?i)(?:physical )?(?:appearance|description)|personality|background|backstory|biography|history"
    r"|relationships|abilities|powers|skills|equipment|goals|motivations?|secrets|quotes|stats|traits"
    r"|geography|culture|economy|government|name|age|gender|sex|species|race|height|weight|hair|eyes|role"
    r"|occupation|likes|dislikes|class|level|type|status|location|population|tags|alias(?:es)?|author|date"
)
_LONGEST_KEY = 80


def file_name(name: str) -> str:
    """macOS stores accents apart from their letters, and Notion adds an id."""
    name = unicodedata.normalize("NFC", name).encode(errors="replace").decode()
    return _NOTION_ID.sub("", name)


def plain(name: str) -> str:
    """Returns a name without its sort prefix, emphasis and ornaments."""
    bare = _ORNAMENTS.sub("", " ".join(_EMPHASIS.sub("", name).split()))
    return unicodedata.normalize("NFC", _ORNAMENTS.sub("", _SORT_PREFIX.sub("", bare)))


def is_name(name: str) -> bool:
    return not _NO_NAME.fullmatch(name)


def is_part(name: str) -> bool:
    return bool(_PART.fullmatch(name))


def is_aspect(name: str) -> bool:
    """Tells whether anyone or anything could have a section or a field of this name."""
    return is_part(name) or bool(_ASPECT.fullmatch(name))


def spaced(name: str) -> str:
    """Spells a file's name, such as “tide_court” or “tide-court”, as a chat would."""
    is_slug = " " not in name and (name.islower() or name.count("-") > 1) and not _DATE.match(name)
    return (name.replace("-", " ") if is_slug else name).replace("_", " ")


def forms_of(name: str) -> list[str]:
    """Nobody says “Mercury (planet)” or “Ilse: the Captain” in a chat, so the short form is a key too."""
    short = plain(_SUBTITLE.split(_ASIDE.sub("", name))[0])
    if is_aspect(short) or re.fullmatch(r"(?i)(?:chapter|part|act|session|appendix|section) \w+", short):
        short = plain(_SUBTITLE.split(_ASIDE.sub("", name), maxsplit=1)[-1])
    return [name] if is_aspect(short) else [name, short]


def keys_from(names: Iterable[str]) -> tuple[str, ...]:
    keys: dict[str, str] = {}
    for name in names:
        if (is_name(name) or _DATE.fullmatch(name)) and len(name) <= _LONGEST_KEY:
            keys.setdefault(name.casefold(), name)
    return tuple(keys.values())
