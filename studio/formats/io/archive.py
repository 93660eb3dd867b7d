"""A zip archive's files, read into memory within limits. Nothing is ever unpacked to disk."""

import io
import re
import stat
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress

from studio.formats.codec import FormatError, NoticeCollector
from studio.formats.io.files import MAX_BYTES

JPEG, _JPEG_END, _FIRST_FILE = b"\xff\xd8\xff", b"\xff\xd9", b"PK\3\4"
MAX_FILES = 20_000
MAX_RATIO = 300
_RATIO_FREE_BYTES = 20_000_000  # this much may be packed at any ratio
_DIRECTORY_RECORD, _END_RECORD = b"PK\1\2", b"PK\5\6"
_END_RANGE = 22 + 65_535  # the end record, and the longest comment
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_UNSAFE_NAME = re.compile(r"^/|^[A-Za-z]:|(^|/)\.\.[. ]*(/|$)|[\x00-\x1f\\\ud800-\udfff]")
_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, NotImplementedError, OSError)


def is_safe_name(name: str) -> bool:
    """Tells whether the name stays inside the folder that another program unpacks the archive into."""
    return 0 < len(name) <= 1000 and not _UNSAFE_NAME.search(name)


def is_archive(data: bytes) -> bool:
    """RisuAI may put a card's archive behind a JPEG."""
    if data.startswith(JPEG):
        return _JPEG_END + _FIRST_FILE in data or (_has_end_record(data) and b"card.json" in data)
    return data.startswith((_FIRST_FILE, b"PK\5\6"))


def _has_end_record(data: bytes) -> bool:
    return _END_RECORD in data[-_END_RANGE:]


class Archive:
    def __init__(self, data: bytes, notices: NoticeCollector) -> None:
        # Counted before the directory is parsed, which takes time and memory by the file.
        if data.count(_DIRECTORY_RECORD) > MAX_FILES:
            raise FormatError(f"the archive has more files than the limit of {MAX_FILES:,}.")
        if not _has_end_record(data):
            raise FormatError("the zip archive is cut off; it may not have been downloaded completely.")
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except _FAULTS:
            raise FormatError("the zip archive is damaged: its list of files cannot be read.") from None
        items = self._zip.infolist()
        _check(items)
        self.lead = data[: max(0, min((item.header_offset for item in items), default=0))]
        self._items: dict[str, zipfile.ZipInfo] = {}
        for item in items:
            self._admit(item, notices)

    @property
    def sizes(self) -> dict[str, int]:
        return {name: item.file_size for name, item in self._items.items()}

    def read(self, name: str) -> bytes:
        item = self._items[name]
        try:
            with self._zip.open(item) as file:
                return file.read(item.file_size + 1)  # a plain read() would trust the packed data instead
        except _FAULTS:
            raise FormatError(f"the zip archive is damaged: “{name}” cannot be unpacked.") from None

    def _admit(self, item: zipfile.ZipInfo, notices: NoticeCollector) -> None:
        name = _name_of(item)
        if name.endswith("/"):
            return
        if not is_safe_name(name) or stat.S_ISLNK(item.external_attr >> 16):
            notices.repair(
                "Links, and files whose names lead outside the archive, were left out.", ascii(name)[1:-1]
            )
            return
        if name in self._items:
            notices.repair("Files were in the archive twice; the last of each was kept.", name)
        self._items[name] = item


def pack(files: Mapping[str, bytes], lead: bytes = b"") -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            item = zipfile.ZipInfo(name)
            item.external_attr = (stat.S_IFREG | 0o644) << 16
            # Pictures and sounds are compressed already.
            archive.writestr(
                item, data, zipfile.ZIP_DEFLATED if name.endswith(".json") else zipfile.ZIP_STORED
            )
    return lead + packed.getvalue()


def _check(items: list[zipfile.ZipInfo]) -> None:
    if any(item.flag_bits & _ENCRYPTED for item in items):
        raise FormatError("the zip archive is encrypted. Save it again without a password.")
    if sum(item.file_size for item in items) > MAX_BYTES:
        raise FormatError(f"the archive unpacks to more than the limit of {MAX_BYTES // 10**6} MB.")
    if (
        sum(item.file_size for item in items if item.file_size > MAX_RATIO * item.compress_size)
        > _RATIO_FREE_BYTES
    ):
        raise FormatError(
            f"the archive’s files unpack to more than the limit of {MAX_RATIO} times their size."
        )
    # The other methods cannot be unpacked a bounded piece at a time.
    if any(item.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for item in items):
        raise FormatError("the zip archive is compressed in an unusual way. Save it again with Deflate.")


def _name_of(item: zipfile.ZipInfo) -> str:
    name = item.orig_filename
    if not item.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # many programs write UTF-8 without saying so
            name = name.encode("cp437").decode()
    return name.replace("\\", "/").removeprefix("./")
