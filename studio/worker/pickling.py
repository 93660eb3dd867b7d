"""Pickles a job with numbers in place of its records, so that each record crosses the pipe only once.

Records are immutable, so the same object means the same content. A record's number is its `id()` in the
client, which keeps it alive for as long as the worker holds its copy.
"""

import io
import pickle
from collections.abc import Mapping

from studio.lore.record import Record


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
