"""This user's language model. The choice is theirs, and never a project's. Calls block."""

import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

from studio.continuity.extraction.answers import CutOff, Malformed, object_in
from studio.continuity.extraction.requests import Request, answer_tokens
from studio.lore.errors import StudioError
from studio.lore.record import JsonObject
from studio.services.endpoint import Cancelled, Endpoint, EndpointError, clean_address, key_for
from studio.services.user_choices import read_choices, write_choices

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
_TOO_LONG = re.compile(r"context[ _](?:size|length|window)|too (?:long|many tokens)", re.IGNORECASE)
_NO_FORMAT = re.compile(r"response_format|schema|grammar|structured", re.IGNORECASE)


class UnusableAnswer(StudioError):
    pass


@dataclass(frozen=True)
class ModelSettings:
    address: str = ""  # empty: there is no model
    model: str = ""
    context: int = 8192
    seconds: float = 300  # for one answer
    automatic: bool = False  # new scenes are sent without asking

    @classmethod
    def load(cls) -> "ModelSettings":
        """No model, if they cannot be read."""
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
        """What its writing is marked with. A local server's name for it may be a path in the user's home."""
        return re.split(r"[/\\]", self.model)[-1].removesuffix(".gguf") or self.model

    @property
    def host(self) -> str:
        return Endpoint(self.address).host


class ChatModel:
    """Remembers what its server turned out not to accept."""

    def __init__(self, settings: ModelSettings, key: str = "") -> None:
        self.settings, self._key = settings, key
        self._formats = ["json_schema", "json_object"]
        self._limit_name = "max_tokens"
        self._sampling: JsonObject = {"temperature": 0.2}

    @cached_property
    def endpoint(self) -> Endpoint:
        key = self._key or key_for(self.settings.address, KEY_VARIABLE).read()
        return Endpoint(self.settings.address, key, answer_seconds=self.settings.seconds)

    @property
    def takes_schemas(self) -> bool:
        return "json_schema" in self._formats

    def models(self, cancelled: Cancelled | None = None) -> list[str]:
        answer = self.endpoint.get("models", cancelled)
        try:
            names = sorted({str(each["id"]) for each in answer["data"]}, key=str.casefold)
        except (KeyError, TypeError):
            names = []
        if not names:
            raise EndpointError(f"{self.endpoint.host} lists no model. Load one there, or type its name.")
        return names

    def ask(self, request: Request, read: Callable[[JsonObject], T], cancelled: Cancelled | None = None) -> T:
        """An answer that is cut off or malformed is asked for once more."""
        reminder = ""
        for _ in range(2):
            text, ran_out = self._complete(request, reminder, cancelled)
            try:
                return read(object_in(text, request.schema["required"]))
            except Malformed as error:
                if ran_out or isinstance(error, CutOff):
                    request = request.briefer()
                    reminder = "Your last answer was too long. Be much briefer, with fewer items."
                    cause = "was cut off. Raise the context size, or try a model that says less"
                else:
                    reminder = f"Your last answer was unusable: {error}. Give the JSON object alone."
                    cause = f"was malformed: {error}. A larger model may do better"
        raise UnusableAnswer(f"“{self.settings.name}” was asked twice, and its answer {cause}.")

    def _complete(self, request: Request, reminder: str, cancelled: Cancelled | None) -> tuple[str, bool]:
        while True:  # each round gives something up, so it ends
            try:
                answer = self.endpoint.post("chat/completions", self._body(request, reminder), cancelled)
            except EndpointError as error:
                if error.status in (400, 413, 422, 500) and _TOO_LONG.search(str(error)):
                    advice = "Set the model’s context size to what the server really has."
                    raise EndpointError(f"{error} {advice}", error.status) from None
                if not self._give_way(error):
                    raise
            else:
                return self._reply_in(answer)

    def _body(self, request: Request, reminder: str) -> JsonObject:
        body = {
            "model": self.settings.model,
            "messages": request.messages(reminder),
            self._limit_name: answer_tokens(self.settings.context),
            **self._sampling,
        }
        if self.takes_schemas:
            schema = {"name": "answer", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif self._formats:
            body["response_format"] = {"type": self._formats[0]}
        return body

    def _give_way(self, error: EndpointError) -> bool:
        """Whether there is a plainer way to ask."""
        said, is_refusal = str(error), error.status in (400, 422, 501)
        if is_refusal and "max_completion_tokens" in said and self._limit_name == "max_tokens":
            self._limit_name = "max_completion_tokens"
        elif is_refusal and "temperature" in said and self._sampling:
            self._sampling = {}
        elif self._formats and (is_refusal or (error.status in (404, 500) and _NO_FORMAT.search(said))):
            self._formats.pop(0)
        else:
            return False
        return True

    def _reply_in(self, answer: Any) -> tuple[str, bool]:
        try:
            choice = answer["choices"][0]
            content, reason = choice["message"].get("content") or "", choice.get("finish_reason")
            if choice["message"].get("refusal") or reason == "content_filter":
                raise UnusableAnswer(f"“{self.settings.name}” declined to work on this text.")
            if not isinstance(content, str):
                content = "".join(part.get("text", "") for part in content)
        except (KeyError, IndexError, TypeError, AttributeError):
            raise EndpointError(
                f"{self.endpoint.host} answered without a reply. Is “{self.settings.name}” a chat model?"
            ) from None
        return content, reason == "length"
