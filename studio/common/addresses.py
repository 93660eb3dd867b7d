"""Decides where a key or a password may be sent. It goes by the address alone, and looks no name up."""

import ipaddress
import re
from urllib.parse import urlsplit

_PRIVATE_NETWORKS = [
    ipaddress.ip_network(each)
    for each in (
        *("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"),
        *("169.254.0.0/16", "fe80::/10"),  # link-local
        "100.64.0.0/10",  # Tailscale
    )
]
# A single label must begin with a letter, since 134744072 and 0x8080808 are ways to write 8.8.8.8.
_PRIVATE_NAME = re.compile(r"[a-z][a-z0-9_-]*|[a-z0-9_.-]+\.(?:localhost|local|lan|internal|home\.arpa)\.?")
_USUAL_PORTS = {"http": 80, "https": 443}


def server_of(address: str) -> tuple[str, str, int | None]:
    """Returns the scheme, host and port. They are empty if this is not an address."""
    try:
        parts = urlsplit(address.strip() if "://" in address else f"http://{address.strip()}")
        return parts.scheme, parts.hostname or "", parts.port or _USUAL_PORTS.get(parts.scheme)
    except ValueError:
        return "", "", None


def is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        has_server = parts.scheme in _USUAL_PORTS and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return has_server and " " not in text and text.isprintable()


def is_this_machine(address: str) -> bool:
    if number := _number_of(address):
        return number.is_loopback or number.is_unspecified
    return server_of(address)[1] == "localhost"


def is_private(address: str) -> bool:
    """Tells whether the address is on this machine or its private network."""
    if number := _number_of(address):
        return is_this_machine(address) or any(number in each for each in _PRIVATE_NETWORKS)
    return bool(_PRIVATE_NAME.fullmatch(server_of(address)[1]))


def may_carry_secret(address: str) -> bool:
    """A request to a private address must also stay clear of any proxy."""
    return server_of(address)[0] == "https" or is_private(address)


def is_within(address: str, given: str) -> bool:
    """Tells whether the address is the given one, or a path below it."""
    if not server_of(given)[1] or server_of(address) != server_of(given):
        return False
    path, above = (each.strip().split("://")[-1].rstrip("/").split("/")[1:] for each in (address, given))
    return path[: len(above)] == above


def _number_of(address: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        number = ipaddress.ip_address(server_of(address)[1])
    except ValueError:
        return None
    return getattr(number, "ipv4_mapped", None) or number
