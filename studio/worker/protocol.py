"""What the two processes share: the messages on their pipe, the jobs in them, and a few bytes of memory.

A job is pickled with numbers in place of its records, which are immutable, so each crosses the pipe once.
A record's number is its `id()` in the client, which keeps it alive while the worker holds its copy.
"""

import ctypes
import io
import pickle
from collections.abc import Mapping
from enum import Enum, auto
from hashlib import blake2b
from pathlib import Path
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
    install: Path | None  # the parent's folder of SillyTavern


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


class _JobPickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.records: dict[int, Record] = {}

    def persistent_id(self, value: object) -> int | bytes | None:
        if isinstance(value, Record):
            self.records[id(value)] = value
            return id(value)
        # A book's entries go in one call, since a call for each would be felt on every keystroke.
        if type(value) is tuple and value and all(issubclass(kind, Record) for kind in set(map(type, value))):
            numbers = list(map(id, value))
            self.records.update(zip(numbers, value, strict=True))
            return pickle.dumps(numbers)
        return None


class JobUnpickler(pickle.Unpickler):
    def __init__(self, data: bytes, records: Mapping[int, Record]) -> None:
        super().__init__(io.BytesIO(data))
        self._records = records

    def persistent_load(self, number: int | bytes) -> object:
        if isinstance(number, int):
            return self._records[number]
        return tuple(map(self._records.__getitem__, pickle.loads(number)))


def pack(job: object) -> tuple[bytes, dict[int, Record]]:
    """Returns the pickled job, and its records by number."""
    pickler = _JobPickler(file := io.BytesIO())
    pickler.dump(job)
    return file.getvalue(), pickler.records


class InParts(io.BytesIO):
    """Unpickling holds the GIL. It reads 64 KB at a time, and a `read` in Python lets other threads run."""

    def read(self, size: int | None = -1) -> bytes:
        return super().read(size)
