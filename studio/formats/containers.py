"""Tells what a file is on the outside, before any format is asked."""

import re
from dataclasses import replace

from studio.formats.cards.png_chunks import open_png
from studio.formats.codec import Container, FormatError, OpenedFile
from studio.formats.io import png
from studio.formats.io.archive import is_archive
from studio.formats.io.decoding import NotText, decode_text
from studio.formats.io.files import check_size
from studio.formats.io.json_text import check_json_size, json_part, parse_json
from studio.formats.unsupported_files import foreign_file

_JSON_BYTES = re.compile(rb'(?:\xef\xbb\xbf)?\s*+[\[{]\s*+[\[{"]')
# Not “{{user}}: …”, “[12:30] Ada: …” or a title in brackets.
_JSON = re.compile(r"\s*+(?:/[/*]|\{(?!\{\w+\}\})|\[(?![\w ][^\]\[{\"\n]{0,60}\]))")
_MARKUP = re.compile(r"\s*+<")
_PAGE_ENDINGS, _NOTE_ENDINGS = (".html", ".htm", ".xhtml"), (".md", ".markdown", ".txt")
# A note may open with a link, a comment or a tag.
_NOTE = re.compile(r"(?i)\s*+(?:\[\[?!?[^\W\d]|\[!\[|<(?!!doctype|html|\?xml))")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_FRONTMATTER = re.compile(r"(?s)\s*+---.{0,2000}?\n(?:keys|constant):")
_LORE_FILE = "this is one file of a terva lore folder. Give the whole folder."
_UNKNOWN = (
    "this is not JSON (line 1, column 1), not a table with a header row such as “Title, Keys, Text”, "
    "and not a chat with lines such as “Name: words”."
)


def unwrap(source: OpenedFile) -> tuple[Container | None, OpenedFile]:
    """Takes a file's bytes. None stands for a parsed JSON document."""
    data = source.document
    check_size(len(data))
    if is_archive(data):
        return Container.ZIP, source
    if data[:4] == b"RIFF" and data[8:12] == b"WEBP":
        return Container.WEBP, source
    if data.startswith(png.SIGNATURE):
        return None, open_png(data, source.stem, source.notices)
    _check_document(data, source.ending)
    if what := foreign_file(data):
        advice = " A card is a PNG or JSON file; a site may have converted it." if "picture" in what else ""
        raise FormatError(f"this is {what}, which Lore Studio cannot import.{advice}")
    if _JSON_BYTES.match(data):
        check_json_size(data)  # before decoding doubles the memory
    try:
        text = json_part(decode_text(data, source.notices))
    except NotText:
        raise FormatError(
            "this is neither text nor a PNG, so it has no lorebook, card or chat. "
            "If it is text with control characters in it, give --encoding utf-8."
        ) from None
    if source.ending in _PAGE_ENDINGS and not _JSON.match(text):
        return Container.HTML, replace(source, document=text)
    if source.ending in _NOTE_ENDINGS and _NOTE.match(text):
        return Container.TEXT, replace(source, document=text)
    if _MARKUP.match(text):
        raise FormatError(
            "this is a web page or XML, not JSON. The download may have saved the page instead."
        )
    return Container.JSON_LINES if _JSON.match(text) else Container.TEXT, replace(source, document=text)


def _check_document(data: bytes, ending: str) -> None:
    """Names what is wrong with a word processor's file that is no zip archive."""
    if data.startswith(_OLD_OFFICE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise FormatError("the document is encrypted. Open it, and save a copy without a password.")
    if data.startswith(_OLD_OFFICE) and ending == ".docx":
        raise FormatError("the document is encrypted or in Word’s old format. Save it as a plain .docx.")
    if data.startswith(b"{\\rtf") or (data.startswith(_OLD_OFFICE) and ending == ".doc"):
        raise FormatError("this is an RTF or old Word document. Save it as .docx.")
    if ending == ".docx" and data and not foreign_file(data) and not _JSON_BYTES.match(data):
        raise FormatError("the Word document is damaged: it does not start as a .docx file does.")


def as_json(source: OpenedFile) -> OpenedFile:
    """Parses a text that no format has taken."""
    text = source.document
    if not (_JSON.match(text) or text[:1000].lstrip().startswith(("[", "{"))):
        raise FormatError(_LORE_FILE if _FRONTMATTER.match(text) else _UNKNOWN)
    return replace(source, document=parse_json(text, source.notices))
