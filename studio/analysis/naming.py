"""Which entries a chat speaks of on each turn, as against those that an everyday word happens to fire."""

import re

from studio.common.word_frequency import EVERYDAY, VERY_COMMON, commonness, language_of
from studio.engine.keys import LoadedKey
from studio.engine.loaded_lore import LoadedLore
from studio.engine.replay import Replay

NEWEST = 2  # messages
_SENTENCE_START = re.compile(r"(?:^|[.!?…\n])[\s*_\"'“‘«(]*$")


class Naming:
    def __init__(self, replay: Replay) -> None:
        self._replay, self._messages = replay, replay.request.visible_messages()
        self.language = language_of(each.text for each in reversed(self._messages))
        self._named: dict[tuple[str, int], dict[str, bool]] = {}

    def on_turn(self, index: int) -> dict[str, int]:
        """Returns, by entry id, how many messages ago the newest ones named it. The very newest is 0."""
        count, lore = self._replay.generations[index].message_count, self._replay.lore_on(index)
        numbers = range(max(count - NEWEST, 0), count)
        return {entry_id: count - 1 - number for number in numbers for entry_id in self._in(number, lore)}

    def surely_on_turn(self, index: int) -> set[str]:
        """Leaves out the entries named only in everyday words without a capital, as in “on the surface”."""
        count, lore = self._replay.generations[index].message_count, self._replay.lore_on(index)
        named = (self._in(number, lore) for number in range(max(count - NEWEST, 0), count))
        return {entry_id for each in named for entry_id, is_sure in each.items() if is_sure}

    def is_meant(self, key: LoadedKey, text: str) -> bool:
        """Tells whether a key that matches in a text stands there for its entry."""
        common = 0 if key.is_regex else commonness(key.text, self.language)
        if common < EVERYDAY:
            return True
        if not key.text[:1].isupper():
            return common < VERY_COMMON
        spans = (span for span in key.spans_in(text) if text[span[0]].isupper())
        return any(not _SENTENCE_START.search(text, max(start - 6, 0), start) for start, _ in spans)

    def _is_sure(self, key: LoadedKey, text: str) -> bool:
        if key.is_regex or any(commonness(word, self.language) < EVERYDAY for word in key.text.split()):
            return True
        return any(not text[start:end].islower() for start, end in key.spans_in(text))

    def _in(self, number: int, lore: LoadedLore) -> dict[str, bool]:
        """Returns the entries that a message names, and for each whether that is sure."""
        if (lore.card.id, number) not in self._named:
            text, named = self._messages[number].text, dict[str, bool]()
            keys = (key for key in lore.index.hits(text) if lore.holds(text, key, lore.text_before))
            owners = ((key, lore.entries[rank]) for key in keys for rank in key.owners)
            for key, item in owners:
                if item.is_on and key in item.keys and self.is_meant(key, text):
                    named[item.entry.id] = named.get(item.entry.id) or self._is_sure(key, text)
            self._named[lore.card.id, number] = named
        return self._named[lore.card.id, number]
