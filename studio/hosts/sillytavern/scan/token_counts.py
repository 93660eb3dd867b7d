"""Token counts of texts joined by newlines, built from remembered counts of their parts."""

import math
import re
from collections.abc import Iterable

from studio.engine.runtime import Runtime
from studio.hosts.sillytavern.setup import OPENAI_TOKENIZERS
from studio.tokens.tokenizer import SillyTavernEstimate, Tokenizer, utf8_length

# With OpenAI's tokenizers under chat completion, the host counts every text as one message.
_FRAMING = 6
_BYTES_PER_TOKEN = 3.35
# tiktoken's encodings always split before a space that follows anything but white space.
_UP_TO_LAST_SPLIT = re.compile(r".*\S(?= )", re.DOTALL)
_PAST_A_SPLIT = re.compile(r"\S |\n[^\s/]")
# The two characters around a place where a model family splits. A lone surrogate takes the next one with it.
# A bracket may start a special token, which changes how a run of white space before it is split.
_WORD_SPLIT = re.compile(r"(?<![\ud800-\udfff])(?:[^\W\d_] |\n[^\s/<\[]|(?<=\S)\n[<\[])")
_LAST_WORD_SPLIT = re.compile(rf".*(?={_WORD_SPLIT.pattern})", re.DOTALL)


class TokenCounter:
    """Counts for one tokenizer, remembering them."""

    def __init__(self, tokenizer: Tokenizer, runtime: Runtime, *, is_chat_completion: bool) -> None:
        self._tokenizer = tokenizer
        self._counts: dict[str, int] = runtime.memo(f"counts/{tokenizer.name}")
        self.lines: dict[str, tuple[int, int]] = runtime.memo(f"lines/{tokenizer.name}")
        self.framing = _FRAMING if is_chat_completion and tokenizer.name in OPENAI_TOKENIZERS else 0
        self.name, self.is_tiktoken = tokenizer.name, tokenizer.is_tiktoken
        self.splits_at_words = tokenizer.splits_at_words
        self.parts: dict[str, tuple[str, int, str]] = runtime.memo(f"parts/{tokenizer.name}")
        self.joins_cheaply = (
            self.is_tiktoken or self.splits_at_words or isinstance(tokenizer, SillyTavernEstimate)
        )

    def count(self, text: str) -> int:
        count = self._counts.get(text)
        if count is None:
            count = self._counts[text] = self._tokenizer.count(text) if text else 0
        return count

    def running_count(self) -> "RunningCount":
        if self._tokenizer.is_tiktoken:
            return _SplitCount(self)
        if self.splits_at_words:
            return _JointCount(self)
        return _ByteCount() if self.joins_cheaply else _WholeCount(self._tokenizer)

    def count_lines(self, texts: Iterable[str]) -> int:
        """Returns what a running count of these texts would come to."""
        if not self.joins_cheaply:
            return self._tokenizer.count("".join(text + "\n" for text in texts))
        running_count, count = self.running_count(), 0
        for text in texts:
            count = running_count.add(text)
        return count

    def measure_line(self, text: str) -> tuple[int, int]:
        """Counts the text and a newline: at the very end, and before a line that starts afresh."""
        split = _UP_TO_LAST_SPLIT.match(text)
        tail = text[split.end() :] if split else text
        head = self.count(text) - self.count(tail)
        last = head + self.count(tail + "\n")
        followed = head + self.count(tail + "\nx") - 1 if text[-1:].isspace() else last
        self.lines[text] = last, followed
        return last, followed


class RunningCount:
    """The host's count of a growing text, to which each piece is added with a newline."""

    ignores_order = False  # whether the pieces so far would count the same in any order

    def add(self, text: str) -> int:
        raise NotImplementedError


class RecursionCount:
    """The host's count of the recursion text, in which each pass's lines go before the earlier ones."""

    def __init__(self, counter: TokenCounter) -> None:
        self._counter = counter
        self._in_any_order = counter.running_count() if counter.joins_cheaply else None
        self._uncounted: list[list[str]] = []  # once the order matters
        self._count = counter.framing
        self._front = ""  # up to just past the text's first split; new lines change no token after that

    def put_in_front(self, texts: list[str]) -> int:
        if self._counter.splits_at_words:
            return self._join_in_front(texts)
        self._uncounted.append(texts)
        if running_count := self._in_any_order:
            counts = [running_count.add(text) for text in texts]
            if running_count.ignores_order:
                return counts[-1]
            self._in_any_order = None
        lines = [text for each in reversed(self._uncounted) for text in each]
        if not self._counter.is_tiktoken:
            return self._counter.count_lines(lines)
        self._uncounted.clear()
        count = self._counter.count
        for line in reversed(lines):
            text = f"{line}\n{self._front}"
            self._count += count(text) - count(self._front)
            split = _PAST_A_SPLIT.search(text)
            self._front = text[: split.end()] if split else text
        return self._count

    def _join_in_front(self, texts: list[str]) -> int:
        joined = _JointCount(self._counter)
        for text in texts:
            joined.add(text)
        self._count += joined.extend(self._front) - self._counter.count(self._front)
        text = "\n".join([*texts, self._front])
        split = _WORD_SPLIT.search(text)
        self._front = text[: split.end()] if split else text
        return self._count


class _ByteCount(RunningCount):
    ignores_order = True

    def __init__(self) -> None:
        self._bytes = 0

    def add(self, text: str) -> int:
        self._bytes += (len(text) if text.isascii() else utf8_length(text)) + 1
        return math.ceil(self._bytes / _BYTES_PER_TOKEN)


class _SplitCount(RunningCount):
    """tiktoken's encodings also split after a newline, unless white space or a slash follows."""

    def __init__(self, counter: TokenCounter) -> None:
        self._counter = counter
        self._settled = counter.framing  # all before the open line
        self._open: str | None = None
        self._open_when_followed = 0
        self.ignores_order = True

    def add(self, text: str) -> int:
        first = text[:1]
        if first and first != "/" and not first.isspace():
            self._settled += self._open_when_followed
        else:
            self.ignores_order = False
            if self._open is not None:
                text = f"{self._settle_head(self._open)}\n{text}"
        self._open = text
        last, self._open_when_followed = self._counter.lines.get(text) or self._counter.measure_line(text)
        if last != self._open_when_followed:
            self.ignores_order = False
        return self._settled + last

    def _settle_head(self, text: str) -> str:
        split = _UP_TO_LAST_SPLIT.match(text)
        tail = text[split.end() :] if split else text
        self._settled += self._counter.count(text) - self._counter.count(tail)
        return tail


class _JointCount(RunningCount):
    """Counts only the joint of two pieces anew, from the last split of one to the first of the next.

    Each step is a difference of two counts that start alike, so a space that the tokenizer puts before every
    text cancels out.
    """

    def __init__(self, counter: TokenCounter) -> None:
        self._counter = counter
        self._count = 0
        self._tail = ""  # from the character before the last split

    def add(self, text: str) -> int:
        return self.extend(text + "\n")

    def extend(self, piece: str) -> int:
        count, tail = self._counter.count, self._tail
        # With the newline before it, most pieces split at their very start.
        lead = "\n" if tail and not "\ud800" <= tail[-2:-1] <= "\udfff" else ""
        text = lead + piece
        head, rest, own_tail = self._counter.parts.get(text) or self._take_apart(text)
        joint = tail + head[len(lead) :]
        self._count += count(joint) - count(tail) + rest
        self._tail = own_tail or _from_last_split(joint)
        return self._count

    def _take_apart(self, text: str) -> tuple[str, int, str]:
        """Returns the text up to just past its first split, the tokens that the rest adds, and its tail."""
        count, parts = self._counter.count, (text, 0, "")
        if first := _WORD_SPLIT.search(text):
            head = text[: first.end()]
            parts = head, count(text) - count(head), _from_last_split(text)
        self._counter.parts[text] = parts
        return parts


def _from_last_split(text: str) -> str:
    split = _LAST_WORD_SPLIT.match(text)
    return text[split.end() :] if split else text


class _WholeCount(RunningCount):
    """Nothing is known of where another tokenizer splits."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._text = ""

    def add(self, text: str) -> int:
        self._text += text + "\n"
        return self._tokenizer.count(self._text)
