"""A PNG as a list of chunks. The pixels are never decoded, so they never change."""

import struct
import zlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from studio.formats.codec import FormatError
from studio.formats.io.files import MAX_CHUNKS, MAX_UNPACKED_BYTES

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_TEXT_KINDS = (b"tEXt", b"zTXt", b"iTXt")
_PACKED_PIECE = 1024  # unpacks to a megabyte at most


@dataclass(frozen=True, slots=True)
class Chunk:
    kind: bytes
    body: memoryview
    start: int
    end: int

    @property
    def keyword(self) -> str:
        """Returns a text chunk's keyword in lower case. Other chunks have none."""
        if self.kind not in _TEXT_KINDS:
            return ""
        return bytes(self.body[:80]).partition(b"\0")[0].decode("latin-1").lower()

    def text(self) -> bytes:
        rest = bytes(self.body[len(self.keyword) + 1 :])
        if self.kind == b"zTXt":
            return _inflate(rest[1:])
        if self.kind == b"iTXt":
            text = rest[2:].split(b"\0", 2)[-1]
            return _inflate(text) if rest[:1] == b"\1" else text
        return rest


def chunks(data: bytes) -> Iterator[Chunk]:
    view = memoryview(data)
    start = len(SIGNATURE)
    for _ in range(MAX_CHUNKS):
        if start + 12 > len(data):
            break
        length, kind = struct.unpack_from(">I4s", data, start)
        end = start + 12 + length
        if end > len(data):
            break
        if zlib.crc32(view[start + 4 : end - 4]) != int.from_bytes(view[end - 4 : end]):
            raise FormatError(f"the PNG is damaged: the checksum of the chunk at byte {start:,} is wrong.")
        yield Chunk(kind, view[start + 8 : end - 4], start, end)
        if kind == b"IEND":
            return
        start = end
    else:
        raise FormatError(f"the PNG has more chunks than the limit of {MAX_CHUNKS:,}.")
    raise FormatError("the PNG is cut off; it may not have been downloaded completely.")


def make_chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I4s", len(body), kind) + body + struct.pack(">I", zlib.crc32(body, zlib.crc32(kind)))


def with_texts(data: bytes, texts: Mapping[str, bytes], *, removing: Collection[str]) -> bytes:
    """Removes some text chunks, and adds others before the rest, because Agnai reads only the first."""
    parts = [SIGNATURE]
    added = [make_chunk(b"tEXt", key.encode() + b"\0" + text) for key, text in texts.items()]
    for chunk in chunks(data):
        if chunk.keyword in removing:
            continue
        if chunk.kind in (*_TEXT_KINDS, b"IEND"):
            parts += added
            added = []
        parts.append(data[chunk.start : None if chunk.kind == b"IEND" else chunk.end])
    return b"".join(parts)


def _inflate(packed: bytes) -> bytes:
    try:
        _check_unpacked_size(packed)
        return zlib.decompressobj().decompress(packed)
    except zlib.error:
        raise FormatError("the PNG's compressed text is damaged.") from None


def _check_unpacked_size(packed: bytes) -> None:
    """Keeps nothing, so that refusing costs no memory."""
    inflater, size = zlib.decompressobj(), 0
    for start in range(0, len(packed), _PACKED_PIECE):
        size += len(inflater.decompress(packed[start : start + _PACKED_PIECE]))
        if size > MAX_UNPACKED_BYTES:
            raise FormatError(
                f"the PNG's text unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB."
            )
        if inflater.eof:
            return
