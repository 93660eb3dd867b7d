"""Which entry of one book is which of another."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from studio.common.words import UNSPACED_RANGES
from studio.lore import fields
from studio.lore.entry import Entry

# Words, or pairs of characters where there are none.
_TERM = rf"(?=([{UNSPACED_RANGES}]{{2}}))|([^\W{UNSPACED_RANGES}]+)"
_ALIKE = 0.5
_SAME_UID_BONUS = 0.3
_RARE = 8  # a term in more entries than this says little about which one is meant
_MOST_CANDIDATES = 5
_OPENING = 60  # words


def _title(entry: Entry) -> str:
    return entry.get(fields.TITLE).strip().casefold()


def _keys(entry: Entry) -> frozenset[str]:
    return frozenset(key.strip().casefold() for key in entry.get(fields.KEYS) if key.strip())


def text_of(entry: Entry) -> str:
    return entry.get(fields.CONTENT).strip()


# Surest first. A uid alone proves nothing: files get renumbered, and two people's new entries share one.
_SIGNS: tuple[Callable[[Entry], Hashable], ...] = (
    lambda entry: entry.id,
    lambda entry: (str(entry.uid), _title(entry), _keys(entry), text_of(entry)),
    lambda entry: (_title(entry), _keys(entry), text_of(entry)),
)
# These count only where one entry on each side has them.
_HINTS: tuple[Callable[[Entry], Hashable], ...] = (
    lambda entry: _title(entry) and _keys(entry) and (_title(entry), _keys(entry)),
    text_of,
    _title,
    _keys,
)


def pair_entries(mine: Sequence[Entry], theirs: Sequence[Entry]) -> dict[str, Entry]:
    """Maps the id of each of their entries to its counterpart among mine, where it has one."""
    left, right = {entry.id: entry for entry in mine}, {entry.id: entry for entry in theirs}
    paired: dict[str, Entry] = {}
    for sign in (*_SIGNS, *_HINTS):
        own_groups = _grouped(left, sign)
        for value, others in _grouped(right, sign).items():
            own = own_groups.get(value, ())
            if sign in _SIGNS or len(own) == len(others) == 1:
                for one, other in zip(own, others, strict=False):
                    paired[right.pop(other.id).id] = left.pop(one.id)
    kept_uids = sum(str(entry.uid) == str(paired[entry.id].uid) for entry in theirs if entry.id in paired)
    bonus = _SAME_UID_BONUS if kept_uids and kept_uids * 2 >= len(paired) else 0
    if left and right:
        for _, own_id, other_id in sorted(_likenesses(left, right, bonus), key=lambda each: -each[0]):
            if own_id in left and other_id not in paired:
                paired[other_id] = left.pop(own_id)
    return paired


def are_related(mine: Sequence[Entry], theirs: Sequence[Entry]) -> bool:
    """Tells whether a third of the smaller book shares text, title or keys with an entry of the other."""
    smaller, larger = sorted((mine, theirs), key=len)
    known = {sign: set(map(sign, larger)) for sign in (text_of, _title, _keys)}
    shared = sum(any(sign(entry) and sign(entry) in known[sign] for sign in known) for entry in smaller)
    return shared > 0 and shared * 3 >= len(smaller)


def _grouped(entries: dict[str, Entry], sign: Callable[[Entry], Hashable]) -> dict[Hashable, list[Entry]]:
    groups = defaultdict(list)
    for entry in entries.values():
        if value := sign(entry):
            groups[value].append(entry)
    return groups


class _Terms(NamedTuple):
    text: frozenset[str]
    names: frozenset[str]  # of its title and keys
    clues: frozenset[Hashable]  # both, and phrases: in a large book few single words are rare

    def likeness(self, other: "_Terms") -> float:
        text, names = _overlap(self.text, other.text), _overlap(self.names, other.names)
        return max(0.75 * text + 0.25 * names, 0.4 * text + 0.6 * names)


def _terms_of(entry: Entry) -> _Terms:
    texts = (text_of(entry).casefold(), " ".join([_title(entry), *_keys(entry)]))
    words, names = ([pair or word for pair, word in re.findall(_TERM, text)] for text in texts)
    phrases = zip(words[:_OPENING], words[1:], words[2:], words[3:], strict=False)
    return _Terms(frozenset(words), frozenset(names), frozenset([*words, *names, *phrases]))


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def _likenesses(
    left: dict[str, Entry], right: dict[str, Entry], bonus: float
) -> Iterator[tuple[float, str, str]]:
    """Only entries that share a uid or a rare term are compared, so thousands take no time."""
    terms = {key: _terms_of(entry) for key, entry in left.items()}
    by_uid = {str(entry.uid): key for key, entry in left.items()}
    holders = defaultdict(list)
    for key, each in terms.items():
        for term in each.clues:
            holders[term].append(key)
    for other in right.values():
        wanted, same_uid = _terms_of(other), by_uid.get(str(other.uid))
        votes: dict[str, int] = defaultdict(int)
        for term in wanted.clues:
            if len(found := holders.get(term, ())) <= _RARE:
                for key in found:
                    votes[key] += 1
        likeliest = sorted(votes, key=lambda key: (-votes[key], key))[:_MOST_CANDIDATES]
        for key in dict.fromkeys([same_uid, *likeliest] if same_uid else likeliest):
            score = terms[key].likeness(wanted) + bonus * (key == same_uid)
            if score >= _ALIKE:
                yield score, key, other.id
