"""Finds the context that Ollama really runs. It cuts a longer prompt, and reports no error."""

from contextlib import suppress
from dataclasses import replace

from studio.common.progress import Progress
from studio.lore.record import JsonObject
from studio.services.models.endpoint import Endpoint, clean_address
from studio.services.models.endpoint_errors import EndpointError

_DEFAULT_CONTEXT = 4096


def is_from_ollama(answer: JsonObject) -> bool:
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
