"""Bytes to text. chardet tells the encoding, and the user can correct it where it is not Unicode."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from studio.formats.codec import FormatError, NoticeCollector

# What editors and spreadsheets save. More candidates make chardet wrong more often on short files.
LEGACY_ENCODINGS = {
    "cp1252": "Western", "cp1250": "Central European", "cp1257": "Baltic", "cp1251": "Cyrillic",
    "cp1253": "Greek", "cp1254": "Turkish", "cp1255": "Hebrew", "cp1256": "Arabic", "cp874": "Thai",
    "cp1258": "Vietnamese", "cp932": "Japanese", "gb18030": "Simplified Chinese",
    "big5hkscs": "Traditional Chinese", "cp949": "Korean", "mac-roman": "Western, Mac",
    "koi8-r": "Cyrillic, Unix", "euc_jis_2004": "Japanese, Unix",
}  # fmt: skip
_UNICODE = ("ascii", "utf-8", "utf-8-sig", *(f"utf-{n}{end}" for n in (16, 32) for end in ("", "-le", "-be")))
_chosen: ContextVar[str | None] = ContextVar("encoding", default=None)


class NotText(FormatError):
    """The bytes are binary."""


@contextmanager
def chosen_encoding(name: str | None) -> Iterator[None]:
    """Meanwhile, files that are not Unicode are read in this encoding. Others stay as they are."""
    token = _chosen.set(name)
    try:
        yield
    finally:
        _chosen.reset(token)


def decode_text(data: bytes, notices: NoticeCollector) -> str:
    """Sets `notes.legacy_encoding` if the text was not Unicode."""
    import chardet  # slow to import

    candidates = (*_UNICODE, *LEGACY_ENCODINGS)
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=candidates, compat_names=False)
    encoding, chosen = found["encoding"], None
    if encoding not in _UNICODE and not (encoding and data.isascii()):
        chosen = _chosen.get()
        if not (encoding := chosen or encoding):
            raise NotText("this is not text.")
    if encoding not in _UNICODE and not data.isascii():
        notices.legacy_encoding = encoding
        advice = " If letters look wrong, choose another encoding (--encoding), or save the file as UTF-8."
        notices.info(
            f"The file is not UTF-8 and was read as {encoding_label(encoding)}.{advice * (not chosen)}"
        )
    try:
        # A file that was cut off may end in the middle of a character.
        text = codecs.getincrementaldecoder(encoding)().decode(data, final=bool(chosen))
    except UnicodeDecodeError as error:
        raise FormatError(f"the text is not valid {encoding} at byte {error.start + 1:,}.") from None
    except UnicodeError:
        raise FormatError(f"the text is not valid {encoding}.") from None
    return text.lstrip("\ufeff").rstrip("\0\x1a")


def encoding_label(name: str) -> str:
    return f"{name} ({LEGACY_ENCODINGS[name]})" if name in LEGACY_ENCODINGS else name


def check_rewritable(legacy_encoding: str | None) -> None:
    """Rewriting a file whose encoding was guessed could spoil its letters permanently."""
    if legacy_encoding:
        raise FormatError(
            f"the file is not UTF-8 (it was read as {legacy_encoding}), so it is not changed in place. "
            "Save it as UTF-8, or convert it to a new file, and use that."
        )
