"""The chat at one point of a replay, as macros see it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from studio.engine.turns import Dice
from studio.formats.sillytavern import generation_settings as declared
from studio.formats.sillytavern.chat_file import SWIPE_COUNT
from studio.hosts.sillytavern.generation.steps import Step
from studio.hosts.sillytavern.macros import clock
from studio.hosts.sillytavern.macros.variables import Owner, Variables
from studio.hosts.sillytavern.setup import Setup
from studio.lore.chat import Message


@dataclass
class Findings:
    """What a whole replay's macros and scripts have run into."""

    failures: dict[tuple[Owner, str], None] = field(default_factory=dict)  # each with a whole sentence
    has_drawn: bool = False


@dataclass(slots=True)
class Moment:
    setup: Setup
    step: Step
    messages: Sequence[Message]  # as they are stored, hidden ones included; those after the step too
    variables: Variables
    dice: Dice
    findings: Findings
    summary: str = ""
    outlets: Mapping[str, Sequence[str]] = field(default_factory=dict)
    draws: Counter[Owner] | None = None

    def copy(self) -> "Moment":
        """Returns a moment in which macros can be run later, with no effect on this one."""
        draws = self.draws.copy() if self.draws else None
        return replace(self, variables=self.variables.copy(), draws=draws)

    def draw(self, drawer: str) -> float:
        """A further turn draws anew, as a swipe should."""
        step = self.step
        return self.dice.draw(step.message_count, f"{step.index}/{drawer}" if step.is_further else drawer)

    def draw_for(self, owner: Owner) -> float:
        self.findings.has_drawn = True
        self.draws = self.draws or Counter()
        self.draws[owner] += 1
        return self.draw(f"macro/{owner.label}/{self.draws[owner]}")

    def fail(self, owner: Owner, sentence: str) -> None:
        self.findings.failures[owner, sentence] = None

    def now(self) -> datetime:
        """Returns the profile's clock, else the date of the reply or of the message before it."""
        if fixed := clock.read_date(self.setup.get(declared.CLOCK), None):
            return fixed
        near = reversed(self.messages[max(self.step.stored - 1, 0) : self.step.stored + 1])
        dates = (clock.read_date(each.carried.get("send_date"), None) for each in near)
        return (next(filter(None, dates), None) or datetime.now()).astimezone()

    def value(self, name: str, arguments: Sequence[str]) -> str:
        """Returns what a macro of the chat or the clock prints."""
        newest = self.step.stored - 1
        match name:
            case "lastmessage":
                return self.messages[newest].text
            case "lastmessageid":
                return str(newest)
            case "allchatrange":
                return f"0-{newest + (self.step.kind == 'swipe')}"
            case "lastusermessage" | "lastcharmessage":
                found = self._newest(newest, is_user=name == "lastusermessage")
                return found.text if found else ""
            case "lastswipeid" | "currentswipeid":
                return self._swipe_number(name == "lastswipeid")
            case "lastgenerationtype":
                return self.step.kind
            case "summary":
                return self.summary
            case "outlet":
                return "\n".join(self.outlets.get(arguments[0], ()))
        return self._of_clock(name, arguments)

    def _of_clock(self, name: str, arguments: Sequence[str]) -> str:
        now = self.now()
        match name:
            case "time":
                return clock.formatted(clock.at_offset(now, "".join(arguments)), "LT")
            case "timediff":
                return clock.difference(arguments[0], arguments[1], now.tzinfo)
            case "idleduration" | "idle_duration":
                newest = self.step.stored - (self.step.kind != "swipe")
                while newest > 0 and self.messages[newest].hidden:
                    newest -= 1
                said = self._newest(newest - 1, is_user=True)
                date = said and clock.read_date(said.carried.get("send_date"), now.tzinfo)
                return clock.duration(now - date) if date else "just now"
        return clock.formatted(now, _DATE_FORMATS.get(name) or arguments[0] or "YYYY-MM-DDTHH:mm:ssZ")

    def _newest(self, start: int, *, is_user: bool) -> Message | None:
        earlier = (self.messages[at] for at in range(start, -1, -1))
        return next((each for each in earlier if each.is_user == is_user and not each.hidden), None)

    def _swipe_number(self, wants_last: bool) -> str:
        if self.step.kind == "swipe":
            return "1" if wants_last else "2"
        message = self.messages[self.step.stored - 1]
        if message.is_user or message.hidden:
            return ""
        if wants_last:
            return str(message.carried.get(SWIPE_COUNT, 1))
        chosen = message.carried.get("swipe_id")
        return str(chosen + 1) if isinstance(chosen, int) else "1"


_DATE_FORMATS = {"date": "LL", "weekday": "dddd", "isotime": "HH:mm", "isodate": "YYYY-MM-DD"}
