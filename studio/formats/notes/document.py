"""One document: Markdown, plain text, Word or HTML. Tells it from a chat and from a table."""

import re
from dataclasses import replace

from studio.formats.chats import text_chat
from studio.formats.chats.speakers import KnownNames
from studio.formats.codec import Codec, Container, FormatError, OpenedFile
from studio.formats.io.archive import Archive
from studio.formats.io.files import MAX_LINES
from studio.formats.notes.choices import Cut, choices
from studio.formats.notes.cutting import cut_document
from studio.formats.notes.markup import normalized
from studio.formats.notes.note import DOCUMENT, contents_of
from studio.formats.notes.outline import find_headings, is_glossary
from studio.formats.terva.places import has_lore_fields
from studio.lore import fields
from studio.lore.book import Book
from studio.lore.contents import Contents

MAYBE_A_CHAT = "The text was read as a glossary. If it is a chat, give it with --chat."
MAYBE_A_GLOSSARY = "The text was read as a chat. If it is a glossary, give --cut lines."
_SAMPLE = 100_000
_HEADING = re.compile(r"(?m)^#{1,6} +\S")
# The studio's own export, which its codec refuses. Other documents have a table of contents too.
_WORLD_BIBLE = re.compile(r"(?m)^(?:- \*\*(?:Keys:|Constant|Always on)\*\*|This book has no entries)")
_TABLE_HEADER = re.compile(r"(?m)^(\|.*)\n\| *:?-{3}")
_SPEECH = re.compile(
    r"(?i)[?!？！]|^[\"“「*](?!\*)|\b(?:(?-i:I)(?=['’]| [a-z])|you|your|we|my|me|hello|hi|hey|yes|thanks)\b"
)


def _may_be_one(source: OpenedFile) -> bool:
    """Any text could pass for a document, so here alone the file's ending counts."""
    is_named_so = source.ending in DOCUMENT.endings and not has_lore_fields(source.document)
    return source.known_names is None and (is_named_so or choices().cut is not None)


def _open_plain_case(source: OpenedFile) -> OpenedFile | None:
    """A document with headings may hold a table or a dialogue, and is still a document."""
    text = source.document[:_SAMPLE]
    is_markdown = source.ending.startswith(".m") or _HEADING.match(text.lstrip())
    header = _TABLE_HEADER.search(text)
    has_plain_table = header and not re.search(r"(?i)key|trigger|scene", header[1])
    is_plain_case = choices().cut or (is_markdown and (has_plain_table or len(_HEADING.findall(text)) > 1))
    if "\n## Contents" in text and _WORLD_BIBLE.search(source.document):
        return None
    return source if is_plain_case and _may_be_one(source) else None


def _open_text(source: OpenedFile) -> OpenedFile | None:
    if not _may_be_one(source) or choices().is_chat:
        return None
    if not (chat := text_chat.open_chat(source)):
        return source
    turns = [(name.casefold(), words) for name, words in chat.document if name]
    has_roles = any(name in KnownNames().roles for name, _ in turns)
    is_speech = sum(bool(_SPEECH.search(normalized(words))) for _, words in turns) * 2 >= len(turns)
    lines = normalized(source.document[:_SAMPLE]).split("\n")
    if not is_glossary(lines):
        return source if not (is_speech or has_roles) and len(find_headings(lines)) > 1 else None
    if len(turns) < 3 and (is_speech or has_roles):  # in a longer list, “Human” may be one people of several
        return None
    source.notices.info(MAYBE_A_GLOSSARY if is_speech else MAYBE_A_CHAT)
    return None if is_speech else source


def _open_page(source: OpenedFile) -> OpenedFile:
    from studio.formats.notes.web_page import markdown_of  # slow to import

    return replace(source, document=markdown_of(source.document, source.notices))


def _open_word(source: OpenedFile) -> OpenedFile | None:
    data = source.document
    if b"mimetypeapplication/vnd.oasis.opendocument.text" in data[:100]:
        raise FormatError("this is an OpenDocument text, which Lore Studio cannot import. Save it as .docx.")
    if source.ending != ".docx" and b"word/document" not in data:
        return None
    try:
        archive = Archive(data, source.notices)
    except FormatError as cause:
        raise FormatError(f"the Word document is damaged or cannot be opened: {cause}") from None
    if source.ending != ".docx" and "[Content_Types].xml" not in archive.sizes:
        return None
    from studio.formats.notes.word import html_of  # slow to import

    return _open_page(replace(source, document=html_of(data, archive)))


def _read(source: OpenedFile) -> Contents:
    text = normalized(source.document)
    if text.count("\n") > MAX_LINES:
        raise FormatError(f"the document has more lines than the limit of {MAX_LINES:,}.")
    notes, private = cut_document(text, source.stem, choices().cut or Cut.AUTO, source.notices)
    if not notes:
        raise FormatError("the document has no text to make an entry from.")
    book = Book(name=source.stem, values={fields.NOTES.name: private} if private else {})
    return contents_of(notes, book, DOCUMENT, source.notices)


CODEC = Codec(
    DOCUMENT,
    _read,
    opens={Container.TEXT: _open_plain_case, Container.ZIP: _open_word, Container.HTML: _open_page},
    is_asked_first=True,
)
PLAIN_TEXT = Codec(DOCUMENT, _read, opens={Container.TEXT: _open_text})  # asked after the tables
