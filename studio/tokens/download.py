"""Downloads a small file, such as a model's on Hugging Face, and stores it whole or not at all."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from studio.common.addresses import is_private, may_carry_secret
from studio.common.atomic import replace_with_bytes
from studio.common.http import client_options, read_body
from studio.common.progress import Progress
from studio.tokens.source import FetchFailed

if TYPE_CHECKING:
    import httpx

OFFLINE_VARIABLE = "LORE_STUDIO_OFFLINE"
CONNECT_SECONDS = 4
SILENCE_SECONDS = 30
MOST_BYTES = 200_000_000  # several times the largest tokenizer.json


class DownloadError(Exception):
    """The error’s text is a clause that gives the cause."""

    def __init__(self, cause: str, status: int | None = None) -> None:
        super().__init__(cause)
        self.status = status


@dataclass(frozen=True)
class Download:
    data: bytes
    headers: Mapping[str, str]  # of the first answer, before any redirect


def is_offline() -> bool:
    return os.environ.get(OFFLINE_VARIABLE, "").lower() not in ("", "0", "false", "no")


def download(url: str, progress: Progress, headers: Mapping[str, str] | None = None) -> Download:
    progress.check()
    if is_offline():
        raise DownloadError(f"{OFFLINE_VARIABLE} is set, which forbids downloads")
    import httpx

    host, has_password = urlsplit(url).hostname, "@" in urlsplit(url).netloc
    if has_password and not may_carry_secret(url):
        raise DownloadError(f"the password in the address of {host} is not sent over http://")
    # A proxy would read the secret in a plain request.
    is_direct = (has_password or bool(headers)) and url.lower().startswith("http:") and is_private(url)
    try:
        with _client(is_direct=is_direct) as client, client.stream("GET", url, headers=headers) as response:
            if not response.is_success:
                status = response.status_code
                raise DownloadError(f"{host} answered {status} {response.reason_phrase}".strip(), status)
            if (body := read_body(response, MOST_BYTES, progress, shown=True)) is None:
                raise DownloadError("the file is too large to be a vocabulary")
            return Download(body, (*response.history, response)[0].headers)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        progress.check()
        raise DownloadError(_cause(error, host)) from error


def store(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_with_bytes(path, data)
    except OSError as error:
        raise FetchFailed(f"Could not save the vocabulary in {path.parent}: {error.strerror}.") from error


def _client(*, is_direct: bool) -> "httpx.Client":
    import httpx

    try:
        return httpx.Client(
            **client_options(CONNECT_SECONDS, SILENCE_SECONDS),
            follow_redirects=True,  # httpx drops the token when one leads to another server
            trust_env=not is_direct,
        )
    except (ImportError, ValueError, httpx.InvalidURL) as error:
        raise DownloadError(f"the proxy settings cannot be used ({error})") from error


def _cause(error: Exception, host: str | None) -> str:
    import httpx

    if isinstance(error, httpx.TimeoutException):
        return f"{host} did not answer in time"
    if isinstance(error, httpx.ProxyError):
        return f"the proxy refused to reach {host} ({error})"
    if isinstance(error, httpx.ConnectError):
        return f"{host} could not be reached ({error})"
    return f"the transfer from {host} stopped ({error})"


def download_from_hub(model: str, file_name: str, progress: Progress) -> Download:
    """Downloads with the hub client's cache, address and login, but in a way that can be cancelled."""
    import huggingface_hub
    from huggingface_hub import constants

    progress.check()
    try:
        url = huggingface_hub.hf_hub_url(model, file_name)
        cached = huggingface_hub.try_to_load_from_cache(model, file_name)
        if isinstance(cached, str):
            return Download(Path(cached).read_bytes(), {})
        token = huggingface_hub.get_token() if may_carry_secret(url) else None
    except (OSError, ValueError) as error:
        raise DownloadError(str(error).rstrip(".")) from error
    if constants.HF_HUB_OFFLINE:
        raise DownloadError("HF_HUB_OFFLINE is set, which forbids downloads from Hugging Face")
    try:
        fetched = download(url, progress, {"Authorization": f"Bearer {token}"} if token else None)
    except DownloadError as error:
        raise DownloadError(f"{error}{_hint(error.status, file_name, url)}") from error
    if not _matches_its_tag(fetched):
        raise DownloadError("the file that arrived does not match Hugging Face’s checksum")
    return fetched


def _hint(status: int | None, file_name: str, url: str) -> str:
    if status in (401, 403) and not may_carry_secret(url):
        return ". Your access token is not sent over http://, so HF_ENDPOINT needs https://"
    if status in (401, 403):
        return ". Check the name; a private or gated model needs your access token in HF_TOKEN"
    if status == 404:
        return f". Check the name, and that the model has a {file_name}"
    return ""


def _matches_its_tag(fetched: Download) -> bool:
    """The hub tags a large file with its SHA-256, and a small one with its Git object name."""
    tag = fetched.headers.get("x-linked-etag") or fetched.headers.get("etag", "")
    tag = tag.removeprefix("W/").strip('"')
    if len(tag) == 64:
        return tag == hashlib.sha256(fetched.data).hexdigest()
    if len(tag) == 40:
        blob = b"blob %d\0%b" % (len(fetched.data), fetched.data)
        return tag == hashlib.sha1(blob, usedforsecurity=False).hexdigest()
    return True
