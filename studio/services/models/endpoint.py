"""Talks to an OpenAI-compatible server. Calls block, so make them off the event loop."""

import asyncio
import json
import os
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from studio.common.addresses import is_private, is_this_machine, is_web_address
from studio.common.errors import StudioError
from studio.common.http import client_options
from studio.common.progress import Cancelled, Progress
from studio.lore.record import JsonObject
from studio.services.models.endpoint_errors import EndpointError, Failure
from studio.services.secrets import Secret, check_may_send, variable_advice
from studio.tokens.download import OFFLINE_VARIABLE, is_offline

if TYPE_CHECKING:
    import httpx

_ROUTES = ("/chat/completions", "/embeddings", "/models")
_POLL_SECONDS = 0.05


def clean_address(typed: str) -> str:
    """Returns the address to which routes are added. Errors never repeat it, since it may hold a key."""
    text = typed.strip()
    if not is_web_address(text):
        raise EndpointError(
            "The address should look like https://api.openai.com/v1 or http://localhost:11434/v1."
        )
    parts = urlsplit(text)
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise EndpointError(
            "The address must not contain a password, a ? or a #. The key has a field of its own."
        )
    path = parts.path.rstrip("/")
    path = next((path.removesuffix(route) for route in _ROUTES if path.endswith(route)), path)
    return f"{parts.scheme}://{parts.netloc.lower()}{path}"


def key_for(address: str, variable: str) -> Secret:
    """The keyring holds a key for each address, so that no server is sent the key of another."""
    return Secret(f"endpoint {clean_address(address)}", variable, clean_address(address))


@dataclass(frozen=True)
class Endpoint:
    address: str
    key: str | None = field(default=None, repr=False)
    key_variable: str = ""  # named in the error when it is set, but for another address
    connect_seconds: float = 10
    answer_seconds: float = 60  # for one whole answer
    retries: int = 3
    first_wait: float = 1  # doubles with each retry, unless the server names its own
    longest_wait: float = 60

    @property
    def host(self) -> str:
        return urlsplit(clean_address(self.address)).netloc

    def post(self, route: str, body: JsonObject, progress: Progress | None = None) -> Any:
        """Returns the answer's JSON, or raises EndpointError or Cancelled."""
        return self._run("POST", route, json.dumps(body).encode(), progress)

    def get(self, route: str, progress: Progress | None = None) -> Any:
        return self._run("GET", route, None, progress)

    def _run(self, method: str, route: str, body: bytes | None, progress: Progress | None) -> Any:
        """Sends the request in an event loop of its own, since only an awaited one can be dropped halfway."""
        if is_offline() and not is_this_machine(self.address):
            raise EndpointError(f"{OFFLINE_VARIABLE} is set, so nothing was sent to {self.host}.")
        if (self.key or "").strip():
            check_may_send(self.address, "key")

        async def watched() -> Any:
            request = asyncio.ensure_future(self._with_retries(method, route, body))
            while not request.done():
                if progress and progress.cancelled.is_set():
                    request.cancel()
                    raise Cancelled
                await asyncio.wait([request], timeout=_POLL_SECONDS)
            return request.result()

        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            return runner.run(watched())

    async def _with_retries(self, method: str, route: str, body: bytes | None) -> Any:
        async with self._client() as client:
            attempt = 0
            while True:
                response = await self._send(client, method, route, body)
                if not (failure := Failure.of(response.status_code, response.text)):
                    break
                asked = _retry_after(response.headers.get("retry-after", ""))
                wait = min(self.first_wait * 2**attempt, self.longest_wait) if asked is None else asked
                if not failure.is_passing or attempt >= self.retries or wait > self.longest_wait:
                    raise self._refusal(failure, asked)
                await asyncio.sleep(wait)
                attempt += 1
        try:
            return response.json()
        except (ValueError, RecursionError):
            message = f"{self.host} did not answer in JSON. Check the address, which usually ends in /v1."
            raise EndpointError(message) from None

    def _client(self) -> "httpx.AsyncClient":
        """Makes a client that follows no redirect, so that the text goes only where the user said."""
        import httpx

        headers = {"Content-Type": "application/json"}
        if key := (self.key or "").strip():
            if not (key.isascii() and key.isprintable()):
                raise EndpointError(
                    f"The key for {self.host} has characters that no key has. Paste it again."
                )
            headers["Authorization"] = f"Bearer {key}"
        try:
            return httpx.AsyncClient(
                headers=headers,
                **client_options(self.connect_seconds, None),
                trust_env=not is_private(self.address),  # a proxy would take the key out of the network
            )
        except (ImportError, ValueError, httpx.InvalidURL):
            raise EndpointError(f"The proxy settings cannot be used to reach {self.host}.") from None

    async def _send(
        self, client: "httpx.AsyncClient", method: str, route: str, body: bytes | None
    ) -> "httpx.Response":
        """A request that got no answer is not repeated: it may have been paid for."""
        import httpx

        try:
            async with asyncio.timeout(self.answer_seconds):
                return await client.request(method, f"{clean_address(self.address)}/{route}", content=body)
        except TimeoutError:
            message = f"{self.host} did not answer within {self.answer_seconds:g} seconds."
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, httpx.InvalidURL) as error:
            detail = self._safe(str(error)) or "no answer"
            message = (
                f"{self.host} could not be reached ({detail}). "
                "Check the address, and that the server is running."
            )
        except httpx.HTTPError:
            message = f"{self.host} stopped in the middle of its answer."
        raise EndpointError(message)

    def _refusal(self, failure: Failure, wait: float | None) -> EndpointError:
        status = failure.status
        is_unused = status in (401, 403) and not self.key and os.environ.get(self.key_variable)
        advice = f" {variable_advice(self.key_variable)}" if is_unused else ""
        if status == 401:  # its own words are left out, as they often quote part of the key
            message = f"{self.host} refused the key (401)." if self.key else f"{self.host} needs a key (401)."
            return EndpointError(message + advice, status)
        said = self._safe(failure.said)
        quote = f" It said: “{said}”" if said else ""
        advice += f" Try again in {wait:,.0f} seconds." if wait else ""
        number = f" ({status})" if status >= 300 else ""
        return failure.kind(f"{failure.sentence(self.host)}{number}.{advice}{quote}", status, failure.said)

    def _safe(self, text: str) -> str:
        """Hides the key, also where the server shortens it."""
        if key := (self.key or "").strip():
            text = re.sub(rf"{re.escape(key)}|{re.escape(key[:8])}[\w*.…-]*", "[key]", text)
        return " ".join(text.split())[:400]


def _retry_after(header: str) -> float | None:
    """Returns the seconds to wait, from a header that gives either seconds or a date."""
    try:
        if header.replace(".", "", 1).isdecimal():
            return float(header)
        return max((parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds(), 0)
    except (ValueError, TypeError):
        return None


def keep_key(key: str, address: str, variable: str) -> None:
    """Stores a key for that address alone, or names the variables to set in its place."""
    if key and not key_for(address, variable).store(key):
        raise StudioError(
            f"The key was not kept, because no keyring accepted it. Set {variable} instead, "
            f"and {variable}_ADDRESS to {address}."
        )
