"""Keys that an entry might want, from its title and text."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from studio.common.word_frequency import is_everyday, language_of
from studio.lore import fields
from studio.lore.entry import Entry

MOST_SUGGESTED = 5
_MOST_WORDS, _MOST_LETTERS = 4, 40
_READ = 20_000  # characters of the text
_NOT_PROSE = re.compile(r"\{\{[^{}]*\}\}|<[^<>\n]*>|^@@.*|https?://\S+", re.MULTILINE)
_TITLE_PARTS = re.compile(r"[,;:/|()\[\]{}【】（）「」，、：]|\s[-–—]\s")
_EDGES = re.compile(r"^[\W_]*(?:(?:the|an?) )?|[^\w\u0300-\u1dff]+$", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")
_POSSESSIVE = re.compile(r"['’]s$")
_IN_MID_SENTENCE = re.compile(r"[^\W\d_][,;]? [*_]{0,2}$")
_DETERMINER = r"\b(?:[Aa]n?|[Tt]he|[Ee]ach|[Ee]very|[Oo]ne) "
_DATE = re.compile(
    "(mon|tues|wednes|thurs|fri|satur|sun)day|(jan|febr)uary|march|april|may|june|july|august"
    "|(septem|octo|novem|decem)ber"
)
_OTHER_APOSTROPHE = str.maketrans("'’", "’'")
_IRREGULAR = {"man": "men", "child": "children", "tooth": "teeth", "foot": "feet", "mouse": "mice"}
_PLURAL_ENDINGS = (
    (r"(?<=[^aeiou])y$", "ies"),
    (r"(?<=[aeo]l)f$|(?<=ea|ie|oa|ar)f$|(?<=kni|.wi)fe$", "ves"),
    (r"(?:(?<=ss|sh|ch)|(?<=[xz]))$", "es"),
    (r"(?<=[a-rt-z])$", "s"),
)


def suggest_keys(
    entry: Entry, *, taken: Iterable[str], names: Iterable[str], is_caught: Callable[[str], bool]
) -> list[str]:
    """Returns keys to suggest, the best first.

    `taken` has every entry's keys, and `names` those who chat. `is_caught` is the host's word on whether
    the entry's keys already match a phrase, which is why “Oda’s” is not offered beside “Oda”.
    """
    if entry.get(fields.CONSTANT):
        return []
    text = _NOT_PROSE.sub("\n", entry.get(fields.CONTENT)[:_READ])
    own_names = {part.casefold() for name in names for part in (name, *name.split())}
    seen = {key.strip().casefold() for key in taken}
    found = []
    keys = [key.strip() for key in entry.get(fields.KEYS) if not key.startswith("/") and "{{" not in key]
    title = _NOT_PROSE.sub(",", entry.get(fields.TITLE))
    language = language_of([text])
    in_text = _names_in(text, language)
    for phrase in (*_title_phrases(title), *_other_forms(keys, text, language), *in_text):
        folded = phrase.casefold()
        is_own_name = own_names.issuperset(_POSSESSIVE.sub("", folded).split())
        is_plain = _is_everyday(folded, language, as_name=phrase in in_text)
        if not (folded in seen or is_own_name or is_plain or is_caught(phrase)):
            found.append(phrase)
            if len(found) == MOST_SUGGESTED:
                break
        seen.add(folded)
    return found


def _is_everyday(phrase: str, language: str, *, as_name: bool = False) -> bool:
    word = phrase.casefold().replace("’", "'")
    return any(
        is_everyday(each, language, as_name=as_name) or _DATE.fullmatch(each)
        for each in (word, word.removesuffix("s"))
    )


def _title_phrases(title: str) -> Iterator[str]:
    for part in _TITLE_PARTS.split(title):
        phrase = _EDGES.sub("", " ".join(part.split()))
        if 1 < len(phrase) <= _MOST_LETTERS and len(phrase.split()) <= _MOST_WORDS and _WORD.search(phrase):
            yield phrase


def _other_forms(keys: list[str], text: str, language: str) -> Iterator[str]:
    """Models write both kinds of apostrophe. Only what the text treats as a thing has a plural."""
    for key in filter(None, keys):
        if "'" in key or "’" in key:
            yield key.translate(_OTHER_APOSTROPHE)
        if _is_everyday(key, language) or not (plural := _plural(key)):
            continue
        is_thing = re.search(rf"{_DETERMINER}{re.escape(key.lower())}\b", text)
        if is_thing or re.search(rf"\b{re.escape(plural)}\b", text, re.IGNORECASE):
            yield plural


def _plural(noun: str) -> str:
    for one, many in _IRREGULAR.items():
        if noun.endswith(one) and not noun.endswith(("human", "shaman", "talisman")):
            return noun.removesuffix(one) + many
    forms = (re.sub(ending, plural, noun, count=1) for ending, plural in _PLURAL_ENDINGS)
    return next((form for form in forms if form != noun), "")


def _names_in(text: str, language: str) -> list[str]:
    """Runs of capitalised words, the most frequent first. A capital that opens a sentence proves nothing."""
    counts: Counter[str] = Counter()
    sure = set()
    for start, words in _capitalised_runs(text):
        is_sure = bool(_IN_MID_SENTENCE.search(text[max(start - 5, 0) : start]))
        if not is_sure and _is_everyday(words[0], language, as_name=True):
            words, is_sure = words[1:], True
        if 0 < len(words) <= _MOST_WORDS and len(name := _POSSESSIVE.sub("", " ".join(words))) > 2:
            counts[name] += 1
            sure.update([name] if is_sure else [])
    in_lower_case = set(filter(str.islower, _WORD.findall(text)))
    return [name for name, _ in counts.most_common() if name in sure and name.lower() not in in_lower_case]


def proper_names(text: str) -> list[str]:
    """Returns the names in a text, the most frequent first. Days and months are left out."""
    names = _names_in(_NOT_PROSE.sub("\n", text), language_of([text]))
    return [name for name in names if not _DATE.fullmatch(name.lower())]


def _capitalised_runs(text: str) -> list[tuple[int, list[str]]]:
    runs: list[tuple[int, list[str]]] = []
    end = 0
    for word in _WORD.finditer(text):
        if word[0][0].isupper() and not word[0].isupper() and not word[0].startswith(("I'", "I’")):
            if runs and text[end : word.start()] == " " and not _POSSESSIVE.search(runs[-1][1][-1]):
                runs[-1][1].append(word[0])
            else:
                runs.append((word.start(), [word[0]]))
            end = word.end()
    return runs
