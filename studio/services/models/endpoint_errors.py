"""Reads what an OpenAI-compatible server says went wrong, whichever status it says it with."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from studio.common.errors import StudioError

_PASSING = (408, 429, 500, 502, 503, 504, 529)
_PASSING_WORDS = re.compile(
    r"(?i)rate.?limit|overload|time.?out|timed out|unavailable|server.?error|try again"
)
_NO_CREDIT = re.compile(r"(?i)insufficient.(?:quota|credit|balance|funds)|credit balance|billing.hard.limit")
_FLAGGED = re.compile(r"(?i)moderation|flagged|guardrail|content.(?:policy|filter)|prohibited.content")
_TOO_LONG = re.compile(
    r"(?i)context.(?:size|length|window)|too (?:long|many tokens|large to process)|physical batch"
    r"|(?:less|fewer) than \d+ tokens"
)


class EndpointError(StudioError):
    def __init__(self, message: str, status: int | None = None, said: str = "") -> None:
        super().__init__(message)
        self.status, self.said = status, said


class TextRefused(EndpointError):
    """The server or the model will not work on this text. Another text may pass."""


class TooLong(EndpointError):
    pass


@dataclass(frozen=True)
class Failure:
    status: int  # the error's own, where it came inside a 200
    said: str
    labels: str  # the error's code and type, and the names of its details

    @classmethod
    def of(cls, status: int, body: str) -> Self | None:
        """Returns None for a reply that reports no error."""
        try:
            answer = json.loads(body)
        except (ValueError, RecursionError):
            return None if status // 100 == 2 else cls(status, "" if "<" in body else body, "")
        error = _error_in(answer)
        if status // 100 == 2 and not error:
            return None
        details = error if isinstance(error, dict) else {}
        if status // 100 == 2 and re.fullmatch(r"[45]\d\d", code := str(details.get("code"))):
            status = int(code)
        metadata = details["metadata"] if isinstance(details.get("metadata"), dict) else {}
        labels = (details.get("code"), details.get("type"), metadata.get("error_type"), *metadata)
        return cls(status, _words(error or answer), " ".join(map(str, labels)))

    @property
    def kind(self) -> type[EndpointError]:
        if self.status in (200, 400, 403, 451) and self._mentions(_FLAGGED):
            return TextRefused
        if self.status == 413 or (self.status in (200, 400, 422, 500) and self._mentions(_TOO_LONG)):
            return TooLong
        return EndpointError

    @property
    def is_passing(self) -> bool:
        if self.kind is not EndpointError or self._mentions(_NO_CREDIT):
            return False
        return self.status in _PASSING or (self.status == 200 and self._mentions(_PASSING_WORDS))

    def sentence(self, host: str) -> str:
        """Says what went wrong, without a full stop, since the status may follow."""
        if self.kind is TextRefused:
            return f"{host} refused this text under its content rules"
        if self.status == 402 or self._mentions(_NO_CREDIT):
            return f"{host} says that the account has no credit left"
        by_status = {
            403: f"{host} forbids this request",
            404: f"{host} does not know this address or model",
            429: f"{host} is limiting requests",
        }
        by_class = {
            2: f"{host} reported an error",
            3: f"{host} has moved, so change its address",
            4: f"{host} refused the request",
        }
        return by_status.get(self.status) or by_class.get(self.status // 100, f"{host} failed")

    def _mentions(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(f"{self.said} {self.labels}"))


def _error_in(answer: Any) -> Any:
    """Finds the error at the top of the answer, in a list, or in the choice that failed."""
    answer = answer[0] if isinstance(answer, list) and answer else answer
    if not isinstance(answer, dict):
        return None
    if error := answer.get("error") or (answer.get("object") == "error" and answer):
        return error
    with suppress(KeyError, IndexError, TypeError, AttributeError):
        choice = answer["choices"][0]
        return choice.get("error") or (choice.get("finish_reason") == "error" and {"code": 502})
    return None


def _words(said: Any, depth: int = 0) -> str:
    """OpenRouter passes a provider's own error on in `metadata.raw`, often as JSON in a string."""
    if isinstance(said, str):
        with suppress(ValueError, RecursionError):
            return (said.lstrip()[:1] in ("{", "[") and _words(json.loads(said), depth + 1)) or said
        return said
    if isinstance(said, dict):
        names = ("error", "detail", "loc", "message", "msg", "metadata", "raw", "reasons")
        said = [said.get(name) for name in names]
    if not isinstance(said, list) or depth > 8:
        return ""
    return ": ".join(dict.fromkeys(filter(None, (_words(each, depth + 1) for each in said))))
