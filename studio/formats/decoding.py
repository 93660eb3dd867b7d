"""Bytes to text, in whichever encoding an editor saved them."""

import codecs
import re

from studio.formats.codec import Unreadable
from studio.formats.notes import Notes

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_WINDOWS_PAGES = {
    "cp1252": "Western", "cp1250": "Central European", "cp1251": "Cyrillic", "cp1253": "Greek",
    "cp1254": "Turkish", "cp1255": "Hebrew", "cp1256": "Arabic", "cp932": "Japanese",
    "gb18030": "Simplified Chinese", "cp949": "Korean", "cp950": "Traditional Chinese",
}  # fmt: skip
_SAMPLE = 200_000
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_WIDE_CHARACTER = re.compile("[^\x00-\x7f\udc80-\udcff]")
_FOREIGN_STRING = re.compile(rb'(?<![^"\n])[^"\n\x80-\xff]*+[\x80-\xff][^"\n]*+')
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")
_WESTERN_TEXT = re.compile("[\x00-\x7fÀ-ÖØ-öø-ýÿœŒ‘’‚“”„–—…•€£¡¿«»°ºª©®™×·´§½\xa0]*")


def decode_text(data: bytes, notes: Notes) -> str:
    wide = _wide_encoding(data)
    try:
        # Not final: a file that was cut off may end in the middle of a character.
        decoder = codecs.getincrementaldecoder(wide or "utf-8")("surrogatepass")
        text = decoder.decode(data)
        if not wide and decoder.getstate()[0] and text.isascii() and not text.startswith(("{", "[")):
            text = _decode_legacy(data, notes)  # not cut off: its only accent is its last letter
    except UnicodeDecodeError:
        if wide:
            raise Unreadable(f"the text is damaged: it is not valid {wide[:6].upper()}.") from None
        text = _decode_legacy(data.removeprefix(codecs.BOM_UTF8), notes)
    return text.lstrip("\ufeff").rstrip("\0\x1a")


def is_binary(data: bytes) -> bool:
    return not _wide_encoding(data) and data[:512].rstrip(b"\0").count(0) > 1


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    zeros = bytes(byte != 0 for byte in data[:4])
    return {b"\1\0\1\0": "utf-16-le", b"\0\1\0\1": "utf-16-be"}.get(zeros)


def _decode_legacy(data: bytes, notes: Notes) -> str:
    text = data.decode("utf-8", "surrogateescape")
    if _count(_WIDE_CHARACTER, text) > 2 * _count(_STRAY_BYTE, text):
        notes.repair("A few bytes were not UTF-8 and were read as Western Windows text.")
        return _STRAY_BYTE.sub(lambda byte: bytes([ord(byte[0]) & 0xFF]).decode("cp1252", "replace"), text)
    page = _guess_page(data)
    notes.repair(
        f"The file is not UTF-8 and was read as {_WINDOWS_PAGES[page]} Windows text ({page}). "
        "If letters look wrong, save it as UTF-8 and import it again."
    )
    return data.decode(page, "replace")


def _count(pattern: re.Pattern[str], text: str) -> int:
    first = pattern.search(text)
    return len(pattern.findall(text, first.start(), first.start() + _SAMPLE)) if first else 0


def _guess_page(data: bytes) -> str:
    # Only the strings with foreign letters: the JSON around them would drown the evidence.
    first = _HIGH_RUN.search(data)
    start = max(0, first.start() - 200) if first else 0
    sample = b" ".join(_FOREIGN_STRING.findall(data[start : start + _SAMPLE]))
    if _looks_western(sample):
        return "cp1252"
    from charset_normalizer import from_bytes

    for match in from_bytes(sample, cp_isolation=list(_WINDOWS_PAGES)):
        if match.encoding in _WINDOWS_PAGES:
            return match.encoding
    return "cp1252"


def _looks_western(sample: bytes) -> bool:
    """Western accents stand alone or in pairs among ASCII letters; other scripts come in runs."""
    runs = [len(run) for run in _HIGH_RUN.findall(sample)]
    return sum(runs) <= 1.7 * len(runs) and bool(_WESTERN_TEXT.fullmatch(sample.decode("cp1252", "replace")))
