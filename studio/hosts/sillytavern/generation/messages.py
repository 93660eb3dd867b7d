"""Messages: how a new one is stored, and the text that each has in a scan and in the prompt."""

import math
import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace

from studio.engine.javascript.values import WHITE_SPACE, trim
from studio.formats.io.json_text import object_at, objects_in, text_at
from studio.formats.sillytavern import generation_settings as declared
from studio.formats.sillytavern.chat_file import EXTRAS, attachments, message_extras
from studio.hosts.sillytavern.generation.scripts import Placement, Script, Scripts
from studio.hosts.sillytavern.macros.expansion import Macros, Outline
from studio.hosts.sillytavern.macros.moment import Moment
from studio.hosts.sillytavern.macros.variables import Owner
from studio.hosts.sillytavern.scan.scan_text import ChatText
from studio.hosts.sillytavern.setup import Setup
from studio.lore.chat import Message

_SPACE_AT_LINE_END = re.compile(
    rf"(?<![{WHITE_SPACE}])(?:(?![\r\n])[{WHITE_SPACE}])++$|(?<=\n)[ \t]++$", re.M
)


def owner_of(number: int) -> Owner:
    return Owner(f"message {number + 1:,}")


class StoredChat:
    """The messages as SillyTavern stores them. One that is typed or received changes when its turn comes."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self.all = list(setup.request.messages)
        self.written = setup.request.visible_messages()
        self.visible = list(self.written)
        self.with_reasoning = [at for at, each in enumerate(self.visible) if _reasoning(each)]
        self.with_macros = [
            at
            for at, each in enumerate(self.visible)
            if "{{" in each.text or (each.carried and "{{" in _around(each, _reasoning(each)))
        ]

    def store(self, at: int, message: Message) -> None:
        self.all[at] = message
        if not message.hidden:
            number = sum(not each.hidden for each in self.all[:at])
            self.visible[number] = message
            if _reasoning(message):
                self.with_reasoning = sorted({*self.with_reasoning, number})
            self.with_macros = sorted({*self.with_macros, number})

    def type_in(self, at: int, macros: Macros, scripts: Scripts, moment: Moment) -> str:
        text = scripts.run(scripts.plain(Placement.USER), self.all[at].text, moment)
        self.store(at, replace(self.all[at], text=macros.expand(text, moment, Owner("a typed message"))))
        return self.all[at].text

    def receive(self, at: int, scripts: Scripts, moment: Moment) -> str:
        """Stores a model's reply, cut where it goes on to speak for someone else."""
        message, get, speaker = self.all[at], self._setup.get, moment.step.speaker
        text = _SPACE_AT_LINE_END.sub("", scripts.run(scripts.plain(Placement.REPLY), message.text, moment))
        user = self._setup.persona.name
        text = "" if text.startswith(f"{user}:") else text.partition(f"\n{user}:")[0]
        for other in (each.name for each in self._setup.members if each.name != speaker.name):
            text = "" if text.startswith(f"{other}:") else text.partition(f"\n{other}:")[0]
        text = trim(re.sub(rf"(^|\n){re.escape(speaker.name)}:\s*", r"\1", text))
        prefix, suffix = get(declared.REASONING_PREFIX), get(declared.REASONING_SUFFIX)
        extras = {}
        if (
            get(declared.PARSES_REASONING)
            and prefix
            and suffix
            and text.startswith(prefix)
            and suffix in text
        ):
            reasoning, _, text = map(trim, text[len(prefix) :].partition(suffix))
            extras["reasoning"] = scripts.run(scripts.plain(Placement.REASONING), reasoning, moment)
        self.store(at, replace(message, text=text, carried={**message.carried, EXTRAS: extras}))
        return text


class PromptTexts:
    """Gives each of a speaker's turns its messages. Those too old to change are worked out only once."""

    def __init__(self, chat: StoredChat, macros: Macros, scripts: Scripts, include_names: bool) -> None:
        self._chat, self._macros, self._scripts, self._include_names = chat, macros, scripts, include_names
        running = {
            each for place in Placement if place != Placement.ENTRY for each in scripts.for_prompt(place)
        }
        outlines = [outline for script in running for outline in script.outlines]
        bounds = [bound for script in running for bound in script.depths if math.isfinite(bound)]
        self._has_scripts, self._scripts_write = bool(running), any(each.writes for each in outlines)
        # How many of the newest messages can differ from turn to turn. A swipe goes back by one.
        self._changing = math.inf if any(each.varies for each in outlines) else max(bounds, default=-1) + 2
        self.settled = self._lines(lambda number: self._text(number, math.inf, False, Outline()))

    def for_turn(self, moment: Moment) -> tuple[ChatText, int]:
        """Returns the turn's messages, and how many of the oldest have their settled text."""
        count, is_continued = moment.step.message_count, moment.step.kind == "continue"
        reasoned = self._with_reasoning(count, is_continued)
        varying = self._varying(count) if self._has_scripts else []
        settled = int(max(min([count - self._changing, *reasoned, *varying[:1]]), 0))
        if self._changing == 1 and not (reasoned or varying):
            return self.settled, settled

        def text(number: int) -> str:
            return self._text(number, count - 1 - number - is_continued, number in reasoned, moment)

        lines = self._lines(text, settled)
        for number in range(count) if self._scripts_write else varying:
            lines.text(number)
        moment = moment.copy()  # the others change nothing, and so can wait until they are read
        return lines, settled

    def scripts_on(self, number: int, depth: float) -> tuple[Script, ...]:
        is_user = self._chat.visible[number].is_user
        return self._scripts.for_prompt(Placement.USER if is_user else Placement.REPLY, depth)

    def _lines(self, text: Callable[[int], str], settled: int = 0) -> ChatText:
        older = self.settled if settled else None
        return ChatText(self._chat.written, self._include_names, text, older, settled)

    def _varying(self, count: int) -> list[int]:
        chat = self._chat
        before = chat.with_macros[: bisect_left(chat.with_macros, count)]
        return [number for number in before if self._macros.outline(chat.visible[number].text).varies]

    def _with_reasoning(self, count: int, is_continued: bool) -> list[int]:
        setup, chat = self._macros.setup, self._chat
        most = setup.get(declared.MOST_REASONINGS) if setup.get(declared.ADDS_REASONING) else 0
        found: list[int] = []
        for at in reversed(range(bisect_left(chat.with_reasoning, count))):
            number = chat.with_reasoning[at]
            if len(found) >= most and not (is_continued and number == count - 1):
                break
            if not setup.is_group or chat.visible[number].name == self._macros.card.name:
                found.append(number)
        return found

    def _text(self, number: int, depth: float, has_reasoning: bool, at: Moment | Outline) -> str:
        message, scripts, get = self._chat.visible[number], self._scripts, self._macros.setup.get
        text = (
            scripts.run(self.scripts_on(number, depth), message.text, at)
            if self._has_scripts
            else message.text
        )
        if message.carried:
            text = _around(message, text)
        if has_reasoning and (
            reasoning := scripts.run(scripts.for_prompt(Placement.REASONING, depth), _reasoning(message), at)
        ):
            parts = (declared.REASONING_PREFIX, declared.REASONING_SUFFIX, declared.REASONING_SEPARATOR)
            prefix, suffix, separator = (self._macros.expand(get(each)) for each in parts)
            text = prefix + reasoning + ("" if depth < 0 and not text else suffix + separator + text)
        return text


def _reasoning(message: Message) -> str:
    return text_at(object_at(message.carried, EXTRAS), "reasoning")


def _around(message: Message, text: str) -> str:
    """Puts the attached files' texts before a text, and the pictures' titles after it."""
    extras = message_extras(message)
    if not extras:
        return text
    files = [each for file in attachments(message) if (each := text_at(file, "text"))]
    titled = (extras, *objects_in(extras.get("media")))
    titles = [title for each in titled if each.get("append_title") and (title := text_at(each, "title"))]
    return "\n\n".join([*files, text, *titles])


def without_files(message: Message, text: str) -> str:
    """SillyTavern cuts the files' length off the front, even where reasoning stands there."""
    length = sum(len(each) + 2 for file in attachments(message) if (each := text_at(file, "text")))
    return trim(text[length:])
