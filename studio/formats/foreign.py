"""Files that we know by sight and do not read, so that they are refused by name and never misread."""

from typing import Any

_SIGNATURES = (
    (b"\xff\xd8\xff", "a JPEG picture"),
    (b"GIF8", "a GIF picture"),
    (b"%PDF", "a PDF document"),
    (b"SQLite format 3", "a database or a project"),
    (b"\x1f\x8b", "a gzip archive"),
    (b"7z\xbc\xaf", "a 7-Zip archive"),
    (b"Rar!", "a RAR archive"),
    (b"\xd0\xcf\x11\xe0", "an Office file (save a workbook as CSV)"),
)
# Keys that, all together, give a file away.
_DOCUMENTS = (
    ({"char_name", "char_persona"}, "a Pygmalion character"),
    ({"persona", "sampleChat"}, "an Agnai character"),
)


def foreign_file(data: bytes) -> str | None:
    if data[:4] == b"RIFF" and data[8:12] == b"WEBP":
        return "a WebP picture"
    if data[4:12] in (b"ftypavif", b"ftypheic"):
        return "an AVIF or HEIC picture"
    return next((what for signature, what in _SIGNATURES if data.startswith(signature)), None)


def foreign_document(document: Any) -> str | None:
    if not isinstance(document, dict) or "spec" in document or "first_mes" in document:
        return None
    return next((what for keys, what in _DOCUMENTS if keys <= document.keys()), None)
