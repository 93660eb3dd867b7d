"""Asks the language model that the user chose, which a project can never choose. Calls block."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from studio.common.addresses import is_private
from studio.common.errors import StudioError
from studio.common.progress import Progress
from studio.continuity.extraction.answers import CutOff, Malformed, holds_thinking, object_in
from studio.continuity.extraction.requests import Request, answer_tokens
from studio.formats.io.json_text import object_at
from studio.lore.record import JsonObject
from studio.services.models.endpoint import Endpoint, clean_address, key_for
from studio.services.models.endpoint_errors import EndpointError, TextRefused, TooLong
from studio.services.user_choices import read_choices, write_choices

_DEFAULT_CONTEXT = 4096


def is_from_ollama(answer: JsonObject) -> bool:
    """Ollama cuts a prompt that is longer than the context it really runs, and reports no error."""
    return answer.get("system_fingerprint") == "fp_ollama"


def running_context(endpoint: Endpoint, model: str, progress: Progress | None) -> int:
    """The model must be loaded, as it is after an answer. Older versions do not tell, and get the default."""
    root = replace(endpoint, address=clean_address(endpoint.address).removesuffix("/v1"), retries=0)
    names = (model.casefold(), f"{model.casefold()}:latest")
    with suppress(EndpointError, KeyError, TypeError, ValueError, OverflowError):
        for each in root.get("api/ps", progress)["models"]:
            if str(each["name"]).casefold() in names:
                return int(each["context_length"]) or _DEFAULT_CONTEXT
    return _DEFAULT_CONTEXT


T = TypeVar("T")
_FILE_NAME = "model.json"
KEY_VARIABLE = "LORE_STUDIO_MODEL_KEY"
CONTEXT_LIMITS, SECONDS_LIMITS = (2048, 2_000_000), (1, 3600)
PRESETS = {
    "llama.cpp": "http://localhost:8080/v1",
    "KoboldCpp": "http://localhost:5001/v1",
    "Ollama": "http://localhost:11434/v1",
    "LM Studio": "http://localhost:1234/v1",
    "OpenRouter": "https://openrouter.ai/api/v1",
    "OpenAI": "https://api.openai.com/v1",
}
_NO_FORMAT = re.compile(r"(?i)response.?format|schema|grammar|structured|json.(?:object|mode)")
_HOSTED_ANSWER_TOKENS = 32_768
_USUAL_CONTEXTS = (2048, 4096, 8192, 16_384, 32_768)


class UnusableAnswer(StudioError):
    pass


class PromptCut(StudioError):
    """The model's `context` has been lowered, so the request should be made anew."""


class _Reply(NamedTuple):
    text: str
    ran_out: bool
    has_thought: bool


@dataclass(frozen=True)
class ModelSettings:
    address: str = ""  # empty: there is no model
    model: str = ""
    context: int = 8192
    seconds: float = 300  # for one answer
    automatic: bool = False  # new scenes are sent without asking

    @classmethod
    def load(cls) -> "ModelSettings":
        """Reads the settings, and returns those for no model if they cannot be read."""
        try:
            stored = read_choices(_FILE_NAME)
            address, model, context = str(stored["address"]), str(stored["model"]), int(stored["context"])
            return cls(
                address, model, context, float(stored["seconds"]), stored["automatic"] is True
            ).checked()
        except (OSError, ValueError, KeyError, TypeError, OverflowError, StudioError):
            return cls()

    def checked(self) -> "ModelSettings":
        if not self.address.strip():
            return ModelSettings()
        address = clean_address(self.address)
        if not self.model.strip():
            raise StudioError("Name the model, or list the server’s and pick one.")
        if not (self.context >= CONTEXT_LIMITS[0] and self.seconds > 0):
            raise StudioError(f"It takes a context of {CONTEXT_LIMITS[0]:,} tokens or more, and some time.")
        return replace(self, address=address, model=self.model.strip())

    def save(self) -> None:
        write_choices(_FILE_NAME, asdict(self.checked()))

    @property
    def name(self) -> str:
        """Returns the name that marks the model's writing, without any path that a local server gave it."""
        return re.split(r"[/\\]", self.model)[-1].removesuffix(".gguf") or self.model

    @property
    def host(self) -> str:
        return Endpoint(self.address).host


class ChatModel:
    """A chat model remembers what its server turned out not to accept."""

    def __init__(self, settings: ModelSettings, key: str = "") -> None:
        self.settings, self._key = settings, key
        self._formats = ["json_schema", "json_object"]
        self._limit_name = "max_tokens"
        self._sampling: JsonObject = {"temperature": 0.2}
        self._effort: JsonObject | None = None  # None until thinking has used an answer up
        self.context = settings.context  # less, once the server turns out to run less
        self._real_context: int | None = None
        self._wanted_limit, self._refused_limit = 0, 2 * CONTEXT_LIMITS[1]

    @cached_property
    def endpoint(self) -> Endpoint:
        key = self._key or key_for(self.settings.address, KEY_VARIABLE).read()
        return Endpoint(self.settings.address, key, KEY_VARIABLE, answer_seconds=self.settings.seconds)

    @property
    def takes_schemas(self) -> bool:
        return "json_schema" in self._formats

    def models(self, progress: Progress | None = None) -> list[str]:
        answer = self.endpoint.get("models", progress)
        try:
            names = sorted({str(each["id"]) for each in answer["data"]}, key=str.casefold)
        except (KeyError, TypeError):
            names = []
        if not names:
            raise EndpointError(f"{self.endpoint.host} lists no model. Load one there, or type its name.")
        return names

    def ask(self, request: Request, read: Callable[[JsonObject], T], progress: Progress | None = None) -> T:
        """A cut-off or malformed answer is asked for once more. One lost to thinking gets more room."""
        reminder, tries = "", 0
        while tries < 2:
            reply = self._complete(request, reminder, progress)
            try:
                return read(object_in(reply.text, request.schema["required"]))
            except Malformed as error:
                if reply.ran_out and reply.has_thought and self._make_room_to_think(request):
                    continue
                if reply.ran_out and not reply.text.strip():
                    raise UnusableAnswer(
                        f"“{self.settings.name}” used all {self._limit(request):,} tokens of its answer for "
                        "thinking. Raise the context size, or try a model that thinks less."
                    ) from None
                tries += 1
                if reply.ran_out or isinstance(error, CutOff):
                    if self.context > 3 * self._limit(request):  # the context has room to spare
                        self._wanted_limit = 2 * self._limit(request)
                    request = request.briefer()
                    reminder = "Your last answer was too long. Be much briefer, with fewer items."
                    cause = "Its answer was cut off. Raise the context size, or try a model that says less."
                else:
                    reminder = f"Your last answer was unusable: {error}. Give the JSON object alone."
                    cause = f"Its answer was not valid: {error}. A larger model may do better."
        raise UnusableAnswer(f"“{self.settings.name}” was asked twice. {cause}")

    def _complete(self, request: Request, reminder: str, progress: Progress | None) -> _Reply:
        while True:  # each round gives something up, so it ends
            try:
                answer = self.endpoint.post("chat/completions", self._body(request, reminder), progress)
            except EndpointError as error:
                if self._give_way(error, self._limit(request)):
                    continue
                if isinstance(error, TooLong):
                    advice = "Set the model’s context size to what the server really has."
                    raise TooLong(f"{error} {advice}", error.status) from None
                raise
            reply = self._reply_in(answer)
            self._check_nothing_was_cut(request, answer, progress)
            return reply

    def _limit(self, request: Request) -> int:
        """A local server may drop the prompt's start to fit the answer. A hosted one refuses instead."""
        room = self.context - request.tokens
        if not (is_private(self.settings.address) or self._real_context):
            room = max(room, _HOSTED_ANSWER_TOKENS)
        return max(answer_tokens(self.context), min(self._wanted_limit, room, self._refused_limit // 2))

    def _make_room_to_think(self, request: Request) -> bool:
        """Tells whether another try would differ."""
        before, is_first = self._limit(request), self._effort is None
        self._wanted_limit = 4 * before
        if is_first:
            self._effort = {"reasoning_effort": "low"}
        return is_first or self._limit(request) > before

    def _check_nothing_was_cut(self, request: Request, answer: JsonObject, progress: Progress | None) -> None:
        read, written = (_count(answer, "usage", name) for name in ("prompt_tokens", "completion_tokens"))
        made_for = self.context
        if self._real_context is None and is_from_ollama(answer):
            self._real_context = running_context(self.endpoint, self.settings.model, progress)
        if read in _USUAL_CONTEXTS and read < request.tokens and is_private(self.settings.address):
            self._real_context = read  # a prompt that fills a context exactly was cut to fit it
        if (real := self._real_context) is None:
            return
        self.context = min(made_for, real)
        # The server counts only what it kept of a prompt.
        if max(read, request.tokens if made_for > real else 0) + written <= real and read < real:
            return
        if made_for <= real:  # the estimate was too low for this text
            self.context = made_for * 3 // 4
        cause = f"{self.endpoint.host} runs “{self.settings.name}” with a context of {real:,} tokens."
        if self.context < CONTEXT_LIMITS[0]:
            self.context = CONTEXT_LIMITS[0]
            raise EndpointError(f"{cause} That is too small. Raise it there.")
        raise PromptCut(f"{cause} It cut the text.")

    def _body(self, request: Request, reminder: str) -> JsonObject:
        body = {
            "model": self.settings.model,
            "messages": request.messages(reminder),
            self._limit_name: self._limit(request),
            **self._sampling,
            **(self._effort or {}),
        }
        if self.takes_schemas:
            schema = {"name": "answer", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif self._formats:
            body["response_format"] = {"type": self._formats[0]}
        return body

    def _give_way(self, error: EndpointError, limit: int) -> bool:
        """Tells whether the server named something that can be left out or made smaller."""
        if isinstance(error, TextRefused) or error.status not in (200, 400, 404, 413, 422, 500, 501):
            return False
        said = re.sub(rf"(?<!\w){re.escape(self.settings.model)}(?!\w)", "", error.said)
        is_about_size = isinstance(error, TooLong) or re.search(r"max_\w*tokens", said)
        if "max_completion_tokens" in said and self._limit_name == "max_tokens":
            self._limit_name = "max_completion_tokens"
        elif is_about_size and limit > answer_tokens(self.context):
            self._refused_limit = limit
        elif isinstance(error, TooLong):
            return False
        elif self._effort and re.search(r"(?i)reasoning|think", said):
            self._effort = {}
        elif "temperature" in said and self._sampling:
            self._sampling = {}
        elif self._formats and _NO_FORMAT.search(said):
            self._formats.pop(0)
        else:
            return False
        return True

    def _reply_in(self, answer: Any) -> _Reply:
        try:
            choice = answer["choices"][0]
            message, reason = choice["message"], choice.get("finish_reason")
            if message.get("refusal") or reason == "content_filter":
                raise TextRefused(f"“{self.settings.name}” refused to work on this text.")
            if not isinstance(text := message.get("content") or "", str):
                text = "".join(part.get("text", "") for part in text)
        except (KeyError, IndexError, TypeError, AttributeError):
            raise EndpointError(
                f"{self.endpoint.host} answered without a reply. Is “{self.settings.name}” a chat model?"
            ) from None
        counted = _count(object_at(answer, "usage"), "completion_tokens_details", "reasoning_tokens")
        shown = message.get("reasoning") or message.get("reasoning_content") or holds_thinking(text)
        return _Reply(text, reason == "length", bool(counted or shown or not text.strip()))


def _count(holder: JsonObject, group: str, name: str) -> int:
    number = object_at(holder, group).get(name)
    return number if isinstance(number, int) else 0
