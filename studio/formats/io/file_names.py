"""File names for things that users have named."""

import re
from unicodedata import normalize

_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]')
_WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")
_DELETED_BY_SILLYTAVERN = re.compile(r'[\x00-\x1f\x80-\x9f<>:"/\\|?*]')


def safe_file_stem(name: str) -> str:
    """Returns a name that every system accepts, and that cannot lead to another folder."""
    stem = _UNSAFE.sub("_", name).encode()[:180].decode(errors="ignore").strip(" .")
    return f"_{stem}" if _WINDOWS_DEVICE.fullmatch(stem) else stem or "Untitled"


def world_file_stem(name: str) -> str:
    """Returns the file in which SillyTavern keeps the World Info of this name: “Re:Zero” is in ReZero.json.

    It is empty for a name that SillyTavern cannot store.
    """
    stem = re.sub(r"[\ud800-\udfff]", "\ufffd", _DELETED_BY_SILLYTAVERN.sub("", name))
    return "" if _WINDOWS_DEVICE.fullmatch(stem) or len(f"{stem}.json".encode()) > 255 else stem


def is_same_world(one: str, other: str) -> bool:
    """Tells whether two names lead to one file in SillyTavern, on Windows and macOS."""
    first, second = (normalize("NFC", world_file_stem(name) or name).lower() for name in (one, other))
    return bool(first) and first == second
