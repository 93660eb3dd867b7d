"""Gets one file of a model on Hugging Face."""

import hashlib
from pathlib import Path

from studio.common.addresses import may_carry_secret
from studio.common.progress import Progress
from studio.tokens.download import Download, DownloadError, download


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
