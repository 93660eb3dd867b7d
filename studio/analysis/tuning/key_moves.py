"""Changes to an entry's keys: those that make it match more, and those that make it match less."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from studio.analysis.evidence import first_span
from studio.analysis.tuning.scene import LARGE, MEDIUM, REPAIR, SMALL, Move, Scene
from studio.common.english import listed, quoted
from studio.common.near_spellings import Difference, near_spellings
from studio.common.word_frequency import EVERYDAY
from studio.engine.keys import LoadedKey
from studio.lore import fields
from studio.lore.features import Feature
from studio.lore.field import Field
from studio.lore.fields import Logic

_WORD = re.compile(r"[^\W\d_]{3,}|[\u3040-\u9fff\uac00-\ud7a3]{2}")  # words of East Asia are short
_TITLE_PART = re.compile(r"[^,;:/|()\[\]{}]+")
_FAMILIAR = 3.8  # on the scale of word frequencies; such a word turns up in many chats by itself
_MOST = 3  # moves of one kind
_FAR_BACK = 40  # messages
_OPENING = 80  # the letters of a text in which it names its subject


def widening(scene: Scene) -> Iterator[Move]:
    """Yields moves for an entry none of whose keys matches."""
    yield from respelled(scene, fields.KEYS)
    yield from _looser(scene)
    for cost, word, where in islice(_new_keys(scene), _MOST):
        reason = (
            f"{quoted(word)} is in the chat and in the entry’s title, but is not one of its keys."
            if where == "title"
            else f"{quoted(word)} is in the chat and in the entry’s text, but is not one of its keys."
        )
        keys = [*scene.get(fields.KEYS), word]
        yield scene.move(cost, f"Add the key {quoted(word)} to {scene.name}", reason, (fields.KEYS, keys))


def respelled(scene: Scene, among: Field[list[str]]) -> Iterator[Move]:
    keys, is_main = scene.get(among), among is fields.KEYS
    found = [(key, *near) for key in _plain(keys) if (near := _nearest(scene, key, scene.scanned, keys))]
    for key, word, difference in found[:_MOST]:
        if difference is Difference.SLIP and scene.is_unheard_of(key):
            # One slip seldom comes alone.
            others = (each for each in _plain(keys) if each != key and scene.is_unheard_of(each))
            slips = {
                each: _nearest(scene, each, [scene.own_words, *scene.said(_FAR_BACK)], [*keys, word])
                for each in others
            }
            right = {each: near[0] for each, near in slips.items() if near and near[1] is difference}
            new = [(right | {key: word}).get(each, each) for each in keys]
            pairs = listed([f"{quoted(old)} to {quoted(to)}" for old, to in ({key: word} | right).items()])
            reason = (
                f"The key {quoted(key)} is in no chat and looks misspelled."
                if is_main
                else f"The secondary key {quoted(key)} is in no chat and looks misspelled."
            )
            reason += f" The text has {quoted(word)}."
            yield scene.move(REPAIR, f"Correct {pairs} in {scene.name}", reason, (among, new))
        else:
            is_other_word = difference is Difference.SLIP and scene.commonness(word) >= _FAMILIAR
            cost = LARGE if is_other_word else SMALL if difference is Difference.SLIP else REPAIR + 0.4
            if is_main:
                title = f"Add the key {quoted(word)} to {scene.name}"
                reason = f"The text has {quoted(word)}, which the key {quoted(key)} does not match."
            else:
                title = f"Add the secondary key {quoted(word)} to {scene.name}"
                reason = f"The text has {quoted(word)}, which the secondary key {quoted(key)} does not match."
            yield scene.move(cost, title, reason, (among, [*keys, word]))


def _plain(keys: Sequence[str]) -> list[str]:
    return [key for key in keys if key.strip() and not key.startswith("/") and "{{" not in key]


def _nearest(scene: Scene, key: str, texts: list[str], known: Sequence[str]) -> tuple[str, Difference] | None:
    taken, own = {each.casefold() for each in known}, scene.own_words.casefold()
    near = (
        (each, text[each.start : each.end])
        for text in texts
        for each in near_spellings(key, text, shortest=2)
    )
    ranked = [
        (
            each.difference is Difference.SLIP and each.slips,
            word.casefold() not in own,
            scene.commonness(word),
            at,
            word,
            each,
        )
        for at, (each, word) in enumerate(near)
        if word.casefold() not in taken
    ]
    if not ranked:
        return None
    *_, word, best = min(ranked)
    # A key that lacks only its last letter reads as a singular, but is no word.
    is_slip = best.difference is Difference.PLURAL and word.casefold() in own and not scene.commonness(key)
    difference = (
        Difference.SLIP if is_slip and not re.search(rf"(?i)\b{re.escape(key)}\b", own) else best.difference
    )
    return word.lower() if key.islower() and not scene.item.case_sensitive else word, difference


def _looser(scene: Scene) -> Iterator[Move]:
    item, said = scene.item, scene.said()

    def seen(case_sensitive: bool, whole_words: bool) -> str | None:
        keys = (
            scene.lore.index.new_key(key, case_sensitive, whole_words)
            for key in _plain(scene.get(fields.KEYS))
        )
        return next((quoted(key.text) for key in keys if any(map(key.is_in, said))), None)

    if item.case_sensitive and (key := seen(False, item.whole_words)):
        reason = f"The chat has {key} with other capital letters."
        yield scene.move(
            SMALL, f"Let {scene.name} ignore letter case", reason, (fields.CASE_SENSITIVE, False)
        )
    if item.whole_words and scene.has(Feature.OWN_WHOLE_WORDS) and (key := seen(item.case_sensitive, False)):
        reason = f"The chat has {key} only inside a longer word."
        yield scene.move(
            SMALL + 0.5, f"Let {scene.name} match inside words", reason, (fields.WHOLE_WORDS, False)
        )


def _new_keys(scene: Scene) -> list[tuple[float, str, str]]:
    said = "\n".join(scene.said())
    title = scene.get(fields.TITLE)
    parts = [part.strip() for part in _TITLE_PART.findall(title) if _WORD.search(part)]
    found: dict[str, tuple[float, str, str]] = {}
    sources = ((SMALL, parts, "title"), (MEDIUM, _WORD.findall(title), "title"))
    for cost, words, where in (*sources, (LARGE, _WORD.findall(scene.get(fields.CONTENT)), "text")):
        for word in dict.fromkeys(words):
            common = scene.commonness(word)
            is_rare = common < (EVERYDAY if cost > SMALL else EVERYDAY + 0.8)
            if is_rare and word.casefold() in said.casefold() and _has_word(said, word):
                found.setdefault(word.casefold(), (cost + common / 10, word, where))
    for key in scene.get(fields.KEYS):
        found.pop(key.casefold(), None)
    return sorted(found.values())


def _has_word(text: str, word: str) -> bool:
    return not word.isascii() or re.search(rf"(?i)\b{re.escape(word)}\b", text) is not None


def loosening_secondary(scene: Scene) -> Iterator[Move]:
    """Yields moves for an entry that its secondary keys hold back."""
    item, written = scene.item, scene.get(fields.SECONDARY_KEYS)
    present = {
        scene.written(key, fields.SECONDARY_KEYS) for key, _ in scene.matches(item.secondary, scene.scanned)
    }

    def without(cost: float, keys: list[str], reason: str) -> Move:
        title = f"Remove {listed(list(map(quoted, keys)))} from the secondary keys of {scene.name}"
        return scene.move(
            cost, title, reason, (fields.SECONDARY_KEYS, [each for each in written if each not in keys])
        )

    if item.logic in (Logic.AND_ANY, Logic.AND_ALL):
        yield from (each._replace(cost=each.cost - 0.1) for each in respelled(scene, fields.SECONDARY_KEYS))
        dead = [key for key in written if key not in present and key.casefold() not in scene.chats.all_said]
        if dead and (item.logic == Logic.AND_ALL or dead == written):
            yield without(REPAIR + 0.1, dead, "It needs a secondary key that is in none of the chats.")
        for _, word, _ in _new_keys(scene)[:1] if item.logic == Logic.AND_ANY else ():
            title = f"Add the secondary key {quoted(word)} to {scene.name}"
            reason = f"None of its secondary keys is in this part of the chat, but {quoted(word)} is."
            yield scene.move(MEDIUM + 0.5, title, reason, (fields.SECONDARY_KEYS, [*written, word]))
    elif barring := [key for key in written if key in present]:
        own = [key.casefold() for key in scene.get(fields.KEYS)]
        always = all(scene.commonness(key) >= EVERYDAY or key.casefold() in own for key in barring)
        reason = "It must not fire beside these secondary keys, and they are in the text here."
        yield without(REPAIR + 0.1 if always else SMALL + 0.5, barring, reason)
    if written:
        yield without(MEDIUM, written, "Its key matches here, but its secondary keys block it.")


def narrowing(scene: Scene, *, only_stray: bool = False) -> Iterator[Move]:
    """Yields moves for an entry that fires by a key. A stray key matched a word that does not mean it."""
    found = [(key, text) for key, text in scene.matches(scene.item.keys, scene.scanned) if scene.written(key)]
    for key, text in found[:_MOST]:
        moves = [*_stricter(scene, key, text), *_removing(scene, key, text)]
        most = SMALL if not scene.naming.is_meant(key, text) else SMALL - 0.5
        yield from (each for each in moves if not only_stray or each.cost <= most)
    if found and not (only_stray or scene.item.secondary):
        yield from _guarding(scene, *found[0])


def _stricter(scene: Scene, key: LoadedKey, text: str) -> Iterator[Move]:
    item, new_key = scene.item, scene.lore.index.new_key
    if key.is_regex:
        return
    seen = _context(key, text)
    may_ask = scene.has(Feature.OWN_WHOLE_WORDS) and not item.whole_words and key.text.isascii()
    if may_ask and not new_key(key.text, item.case_sensitive, True).is_in(text):
        reason = f"The key {quoted(key.text)} matches inside a longer word, in {seen}."
        yield scene.move(
            REPAIR, f"Let {scene.name} match whole words only", reason, (fields.WHOLE_WORDS, True)
        )
    is_name = key.text[:1].isupper() and not item.case_sensitive
    if is_name and not new_key(key.text, True, item.whole_words).is_in(text):
        # Letter case would bind its other keys too.
        is_own = _has_word(scene.get(fields.TITLE), key.text) or len(item.keys) == 1
        cost = MEDIUM if scene.commonness(key.text) < _FAMILIAR else REPAIR if is_own else SMALL - 0.5
        reason = f"The key {quoted(key.text)} is a name, but it matches the everyday word in {seen}."
        yield scene.move(cost, f"Let {scene.name} match letter case", reason, (fields.CASE_SENSITIVE, True))


def _removing(scene: Scene, key: LoadedKey, text: str) -> Iterator[Move]:
    written, title = scene.written(key), scene.get(fields.TITLE)
    left = [each for each in scene.get(fields.KEYS) if each != written]
    common = 0 if key.is_regex else scene.commonness(key.text)
    is_speaker = any(key.is_in(each.name) for each in scene.chats.messages[scene.case][-2:])
    is_own = _has_word(title, key.text)
    is_meant, is_topic = scene.naming.is_meant(key, text), _has_word(scene.own_words, key.text)
    if common >= _FAMILIAR and not is_own and not (is_meant and is_topic):
        cost = REPAIR + (8 - common) / 20
        reason = f"{quoted(key.text)} is an everyday word. It fires the entry in {_context(key, text)}."
    else:
        is_stray = not is_meant or (common and not is_topic) or (is_speaker and not is_own)
        cost = SMALL if is_stray else SMALL + 0.4 if common >= EVERYDAY else MEDIUM + is_own
        reason = f"The key {quoted(key.text)} fires the entry in {_context(key, text)}."
    if left:
        yield scene.move(
            cost, f"Remove the key {quoted(key.text)} from {scene.name}", reason, (fields.KEYS, left)
        )
    elif (name := title.strip()) and name.casefold() != key.text.casefold() and _TITLE_PART.fullmatch(name):
        label = f"Give {scene.name} its title as the key, in place of {quoted(key.text)}"
        yield scene.move(cost + 0.1, label, reason, (fields.KEYS, [name]))
    elif cost <= SMALL and (subject := _subject(scene)):
        label = f"Give {scene.name} the key {quoted(subject)} in place of {quoted(key.text)}"
        yield scene.move(cost + 0.2, label, reason, (fields.KEYS, [subject]))


def _subject(scene: Scene) -> str | None:
    """Returns the first rare word of its title, or name in its text. One that a chat has goes first."""
    names = (word for word in _WORD.findall(scene.get(fields.CONTENT)[:_OPENING]) if word[0].isupper())
    words = (*_WORD.findall(scene.get(fields.TITLE)), *names)
    rare = [word for word in words if scene.commonness(word) < _FAMILIAR]
    return min(rare, key=lambda word: not _has_word(scene.chats.all_said, word.casefold()), default=None)


def _guarding(scene: Scene, key: LoadedKey, text: str) -> Iterator[Move]:
    """A word right beside the match tells this use of the key from the one that is meant."""
    start, end = first_span(key, text)
    beside = [
        *_WORD.findall(text[end : end + 30])[:2],
        *_WORD.findall(text[max(start - 30, 0) : start])[1:][-2:],
    ]
    words = [each.lower() for each in beside if not _has_word(scene.own_words, each)]
    for word in sorted(words, key=scene.commonness)[:1]:
        reason = f"In {_context(key, text)}, the key {quoted(key.text)} means something else."
        changes = (
            (fields.SECONDARY_KEYS, [word]),
            (fields.LOGIC, int(Logic.NOT_ANY)),
            (fields.SELECTIVE, True),
        )
        yield scene.move(
            LARGE + 0.5, f"Keep {scene.name} from firing beside {quoted(word)}", reason, *changes
        )


def _context(key: LoadedKey, text: str) -> str:
    start, end = first_span(key, text)
    before, after = (
        re.search(r"(?:\w+ )?\w*$", text[max(start - 15, 0) : start]),
        re.match(r"\w*(?: \w+)?", text[end : end + 15]),
    )
    return quoted(f"{before[0] if before else ''}{text[start:end]}{after[0] if after else ''}")


def against_stray(scene: Scene) -> list[Move]:
    """Returns repairs, the cheapest first, for the keys that match an everyday word in the chat."""
    found = scene.matches(() if scene.item.is_constant else scene.item.keys, scene.said())
    stray = [
        (key, text) for key, text in found if scene.written(key) and not scene.naming.is_meant(key, text)
    ]
    moves = (move for each in stray for move in (*_stricter(scene, *each), *_removing(scene, *each)))
    return sorted((move for move in moves if move.cost <= SMALL), key=lambda move: move.cost)
