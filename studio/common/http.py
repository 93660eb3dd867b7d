"""What every HTTP client shares. Each decides for itself about proxies, redirects and its messages."""

from typing import TYPE_CHECKING, Any

from studio.common.progress import Progress

if TYPE_CHECKING:
    import httpx


def client_options(connect_seconds: float, silence_seconds: float | None) -> dict[str, Any]:
    """Returns the options for an httpx client with these time limits and the system's certificates."""
    import ssl

    import httpx
    import truststore

    timeout = httpx.Timeout(silence_seconds, connect=connect_seconds)
    return {"verify": truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT), "timeout": timeout}


def read_body(
    response: "httpx.Response", most_bytes: int, progress: Progress, *, shown: bool
) -> bytes | None:
    """Returns None for a body that is too large. If `shown`, the progress counts its bytes."""
    length = response.headers.get("content-length", "")
    body = bytearray()
    for chunk in response.iter_bytes():
        progress.check()
        body += chunk
        if len(body) > most_bytes:
            return None
        if shown:
            progress.step(
                "Downloading…", response.num_bytes_downloaded, int(length) if length.isdecimal() else 0
            )
    return bytes(body)
