"""What the two processes share: the messages on their pipe, and a few bytes of memory."""

import ctypes
from enum import Enum, auto
from hashlib import blake2b
from typing import NamedTuple

from studio.lore.record import Record


class Store(NamedTuple):
    """The worker holds these records by their numbers, and gives no answer."""

    records: dict[int, Record]


class Start(NamedTuple):
    number: int
    job: bytes  # pickled with numbers in place of its records
    unneeded: set[int]  # the records to drop
    is_unrelated: bool  # it shares no entry with earlier jobs, so their memos are useless


class Resume(NamedTuple):
    number: int


class Answer(Enum):
    """The worker sends one of these with a value."""

    VALUE = auto()
    ITEM = auto()  # one of a list, which END closes
    END = auto()
    PAUSED = auto()  # a partial result or None; the job waits for Resume
    CANCELLED = auto()
    REFUSED = auto()  # the text of a StudioError
    FAILED = auto()  # the traceback of any other exception


class Signals(ctypes.Structure):
    """Both processes can read these at any time, even while the worker is stuck."""

    _fields_ = (
        ("regex", ctypes.c_uint64),  # the fingerprint of the regex key that is running, else 0
        ("regex_runs", ctypes.c_uint64),  # tells one long run from many short ones
        ("cancelled_job", ctypes.c_uint64),
    )


def fingerprint(regex_key: str) -> int:
    return int.from_bytes(blake2b(regex_key.encode(errors="surrogatepass"), digest_size=8).digest()) | 1
