"""What the loaded chats show about keys and speakers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from ahocorasick_rs import AhoCorasick, Implementation

from studio.common.english import counted
from studio.common.word_frequency import language_of
from studio.common.words import WORD
from studio.engine.javascript.values import SURROGATE
from studio.engine.keys import LoadedKey
from studio.lore.chat import Message


class Evidence:
    """The visible messages of the chats in which some books are in play. It is false if there are none."""

    def __init__(self, messages: Iterable[Message], checkpoint: Callable[[], None]) -> None:
        self.messages = [each for each in messages if not each.hidden]
        self.sought: set[str] = set()  # every key, in lower case, before any is asked about
        self._checkpoint = checkpoint
        self._matched: dict[object, list[Message]] = {}

    def __bool__(self) -> bool:
        return bool(self.messages)

    @cached_property
    def language(self) -> str:
        return language_of(each.text for each in self.messages)

    @cached_property
    def speakers(self) -> Counter[tuple[str, bool]]:
        """Counts messages by their speaker's name, and whether that is the user."""
        return Counter((each.name, each.is_user) for each in self.messages if each.name)

    @cached_property
    def words(self) -> Counter[str]:
        """Counts the messages that hold each word, in lower case."""
        counts: Counter[str] = Counter()
        for message in self._paced(self.messages):
            counts.update(set(WORD.findall(message.text.lower())))
        return counts

    def holding(self, key: str) -> Sequence[Message]:
        """Returns the messages that hold a key's letters, in any case and even inside a word."""
        return self._holders.get(key.lower(), ())

    def matched_by(self, key: LoadedKey) -> list[Message]:
        manner = key.text if key.is_regex else (key.text, key.case_sensitive, key.whole_word)
        if manner not in self._matched:
            likely = self.messages if key.is_regex else self.holding(key.text)
            self._matched[manner] = [each for each in self._paced(likely) if key.is_in(each.text)]
        return self._matched[manner]

    def share(self, count: int) -> str:
        return f"{count:,} of {counted(len(self.messages), 'message')}"

    @cached_property
    def _holders(self) -> dict[str, list[Message]]:
        # Half of an emoji cannot be handed to the search.
        needles = [each for each in self.sought if not SURROGATE.search(each)]
        search = AhoCorasick(needles, implementation=Implementation.ContiguousNFA)
        holders = defaultdict(list)
        for message in self._paced(self.messages):
            text = message.text.lower().encode(errors="replace").decode()
            for number in {each[0] for each in search.find_matches_as_indexes(text, overlapping=True)}:
                holders[needles[number]].append(message)
        return holders

    def _paced(self, messages: Iterable[Message]) -> Iterator[Message]:
        for number, message in enumerate(messages):
            if not number % 100:
                self._checkpoint()
            yield message
