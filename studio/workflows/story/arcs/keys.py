"""An arc's keys: its names and things, its title and number, and phrases that recall it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

from studio.common.word_frequency import is_everyday, is_very_common, language_of
from studio.common.words import UNSPACED
from studio.continuity.arc.draft import ArcInputs
from studio.continuity.arc.headings import Section
from studio.continuity.arc.languages import languages_of, recall_phrases
from studio.continuity.ledger import distinct, folded
from studio.lore import fields
from studio.lore.entry import Entry
from studio.lore.keys import split_keys
from studio.lore.suggestions import suggest_keys

MOST_KEYS, _MOST_SUBJECTS = 35, 28
_WORD = re.compile(r"[^\W_]+")
_ARTICLE = re.compile(r"^(?:the|an?) ", re.IGNORECASE)
_OPENER = re.compile(r"(?:^|(?<=[.!?:;] ))[^\W\d_][\w-]+(?: [^\W\d_][\w-]+){0,3}", re.MULTILINE)
_ASKS = ("Will", "May", "Has", "Does", "Whether", "Despite", "Although", "Though")
_NOT_LATIN = re.compile("[\u0370-\u052f]{4}")
_RANK = re.compile(
    "(?:Lord|Lady|Sir|Dame|Captain|King|Queen|Prince|Princess|Duke|Duchess|Count|Countess|Baron|General"
    "|Commander|Lieutenant|Sergeant|Doctor|Professor|Master|Mistress|Brother|Sister|Father|Mother|Elder"
    "|Uncle|Aunt|Magistrate|Inspector|Mayor) (?=\\w+$)"
)
# What only a person does, which makes a name of the word before it.
DEED = (
    "(?:said|told|asked|gave|stole|met|swore|lied|fled|died|paid|sold|bought|wrote|knows|knew|owes|trusts|loves"
    "|hates|wants|believes|suspects|agreed|refused|promised|confessed|admitted|betrayed|hired|warned|offered"
    "|kissed|married|rescued|escaped|decided|learned|discovered|sailed|joined|taught|forgave|apologi[sz]ed)"
)
_NO_NAME = re.compile(r"(?:ly|ing|ed|ward|wards|while|ever|one|body)$")
_THING = re.compile(r"\b(?:[Tt]he|[Aa]n?|[Hh]is|[Hh]er|[Tt]heir) (?=([a-z-]{3,}) ([a-z]{3,})\b)")
_GERMAN_NOUN = r"(?i:\b(?:d(?:er|ie|as|em|en|es)|[dkms]?ein\w*|ihr\w*|im|am|zu[mr]|vom|ins)) (?:[a-zäöü]+ )?"
_UNSPACED_NAME = re.compile("[「『《]([^」』》。、，！？\n]{2,8})[」』》]|([ァ-ヺ][ァ-ヺー・]{2,})")
_HAN_RUN = re.compile("(?:(?![的了是我你他她它在不和与與被把将從从到为有这那个们也都])[\u3400-\u9fff]){2,}")
# Capitalised in summaries, as labels and ranks, without naming anything.
_PLAIN = frozenset(
    """
    setting location status relationship goal injury possession appearance emotional physical mood outcome
    event arc chapter scene day week month spring summer autumn winter dawn dusk north south east west lord
    lady captain king queen sir doctor mr mrs dr user char unknown whether despite though although neither
    nobody everyone many two four five six seven eight nine ten old new current
    """.split()  # noqa: SIM905
)


def subjects_of(inputs: ArcInputs) -> list[str]:
    """Returns the people, places and things that the text has, the ledger's first."""
    text = "\n".join(inputs.summary.items).replace("*", "")
    prose = re.sub(r"(?m)^[^.!?:\n]{1,50}: ", "", text)  # a title's capitals prove nothing
    terms = [_ARTICLE.sub("", each) for each in inputs.terms if len(each.split()) <= 4 and "," not in each]
    names, languages = [*_suggested(prose, inputs), *_labels(inputs)], languages_of(text)
    if "de" in languages:  # where every noun has a capital
        names = [name for name in names if " " in name or not re.search(_GERMAN_NOUN + re.escape(name), text)]
    else:
        if languages[:1] in ([], ["en"]) and not _NOT_LATIN.search(prose):  # only English words are known
            names += _openers(prose)
        whole = distinct([_in_full(name, text) for name in names if name])
        names = [*whole, *_without_ranks(whole)]
    names = [name for name in names if not _is_fragment(name, terms, text)]
    found = distinct([*terms, *names, *_things(text), *_unspaced_names(text)])
    return [each for each in found if is_fit(each, inputs.own_names)][:_MOST_SUBJECTS]


def keys_for(inputs: ArcInputs, subjects: Sequence[str]) -> tuple[str, ...]:
    parts = (each.strip(' .!?"“”') for each in split_keys(inputs.title))
    titles = [each for each in parts if is_fit(each, inputs.own_names) and each != "Untitled"]
    # Plain “arc 1” would fire on “arc 12”: to the host, a key with a space is never a whole word.
    own = [*titles, rf"/\barc {inputs.number}\b/i"]
    for subject in [*titles, *subjects][:1]:
        own += recall_phrases(subject, inputs.languages)
    return tuple(distinct([*subjects[: max(MOST_KEYS - len(own), 10)], *own])[:MOST_KEYS])


def is_fit(key: str, own_names: Sequence[str]) -> bool:
    """Refuses a key that would fire on most turns: an everyday word, or the name of one who chats."""
    as_name, key = key[:1].isupper(), folded(key)
    words = [word for word in _WORD.findall(key) if word != "s"]
    if not words or key.startswith("/") or "{{" in key or len(key) < (2 if len(key.encode()) > 5 else 3):
        return False
    telling = [word for word in words if not is_very_common(word, language_of([word]))]
    if not telling or (len(telling) == 1 and _is_plain(telling[0], as_name=as_name)):
        return False
    return not any(_is_name(key, words, folded(name)) for name in own_names)


def _is_name(key: str, words: Sequence[str], name: str) -> bool:
    parts = [part for part in _WORD.findall(name) if not _is_plain(part, as_name=True)] or _WORD.findall(name)
    if UNSPACED.search(name):
        return key in name or name in key
    is_bare = all(word in parts or _is_plain(word) for word in words) and any(word in parts for word in words)
    return key in name or is_bare or any(_is_form_of(part, word) for part in parts[:1] for word in words)


def _is_form_of(name: str, word: str) -> bool:
    """Tells whether a word is the name, or a form of it such as German’s “Maras” or a Russian case."""
    if re.match("[а-я]", name) and len(stem := name.rstrip("аяйь")) > 2:
        return word.startswith(stem) and bool(re.fullmatch("[аяыиеуюйь]?|[оеё][йм]", word[len(stem) :]))
    return word in (name, f"{name}s")


def _is_plain(word: str, *, as_name: bool = False) -> bool:
    return any(
        is_everyday(each, as_name=as_name) or each in _PLAIN for each in (word, word.removesuffix("s"))
    )


def _suggested(text: str, inputs: ArcInputs) -> list[str]:
    entry = Entry(book_id="", uid=0, values={fields.CONTENT.name: text})
    found: list[str] = []
    while len(found) < 2 * _MOST_SUBJECTS and (
        more := suggest_keys(entry, taken=found, names=inputs.own_names, is_caught=lambda _: False)
    ):
        found += more
    return found


def _labels(inputs: ArcInputs) -> Iterator[str]:
    """“Oda: limps” under Character State names someone, and a Setting often opens with its place."""
    for item in inputs.summary.sections[Section.SETTING][:1]:
        found = re.match(r"(\w+)(?:, (?:an?|the|in|on)\b| is | was |\.?$)", item.replace("*", ""))
        if found and found[1].istitle():
            yield found[1]
    for item in inputs.summary.sections[Section.CHARACTERS]:
        found = re.match(r"([^.!?:：(—,]{2,30}?) ?[:：(—]", item.replace("*", ""))
        if found and not any(word[0].islower() or word == "&" for word in found[1].split()):
            yield found[1]


def _openers(text: str) -> Iterator[str]:
    """A capital that opens a sentence is a name's if a second follows, it comes again, or it acts."""
    lower_case = set(filter(str.islower, _WORD.findall(text)))
    for found in dict.fromkeys(_OPENER.findall(text)):
        first, *more = [*takewhile(str.istitle, found.split())] or [""]
        if first in _ASKS or _NO_NAME.search(first):
            yield " ".join(more)
        elif not first or is_everyday(first, as_name=True):
            continue
        elif more:
            yield " ".join((first, *more))
        elif first.lower() not in lower_case:
            acts = re.match(rf"\S+(?<![^aiuo]s) {DEED}\b", found)  # and is no plural
            if acts or text.count(first) > 1:
                yield first


def _in_full(name: str, text: str) -> str:
    """Returns the whole name for a part that never stands alone, as “Festival of Embers” for “Festival”."""
    own, capitals = re.escape(name), r"[A-Z]\w+(?: [A-Z]\w+)?"
    for pattern in (
        rf"\b{own} of (?:the )?{capitals}",
        rf"\b{own}['’]s? {capitals}",
        rf"\b[A-Z]\w+['’]s? {own}\b",
    ):
        if (longer := re.findall(pattern, text)) and len(longer) == text.count(name):
            return str(longer[0])
    return name


def _is_fragment(name: str, terms: Sequence[str], text: str) -> bool:
    """Tells whether a name occurs only inside a ledger term, as “Veil” in “Ladle and Veil”."""
    return any(name in term and name != term and text.count(name) == text.count(term) > 0 for term in terms)


def _without_ranks(names: Sequence[str]) -> list[str]:
    """Drops ranks from names, since a chat calls Lord Vexmoor “Vexmoor”."""
    return [name[found.end() :] for name in names if (found := _RANK.match(name))]


def _things(text: str) -> Iterator[str]:
    """Finds things, such as “the brass key”, that the text comes back to."""
    for (first, noun), times in Counter(_THING.findall(text)).items():
        if not any(map(is_very_common, (first, noun))) and not (_is_plain(first) and _is_plain(noun)):
            is_named_again = times > 1 or re.search(rf"\b(?:[Tt]he|[Hh]is|[Hh]er) {noun}\b", text)
            if is_named_again and not noun.endswith(("ed", "ly")):
                yield f"{first} {noun}"


def _unspaced_names(text: str) -> list[str]:
    """Finds names without capitals: what is bracketed, in katakana, or repeated and three signs long."""
    counts = Counter(
        run[start : start + size]
        for run in _HAN_RUN.findall(text[:5000])
        for size in range(3, 7)
        for start in range(len(run) - size + 1)
    )
    repeated = [each for each, times in counts.most_common(200) if times > 1]
    whole = [
        each
        for each in repeated
        if not any(each != other and each in other and counts[other] == counts[each] for other in repeated)
    ]
    return [*(quoted or kana for quoted, kana in _UNSPACED_NAME.findall(text)), *whole]
