"""The text chunks in which a PNG carries a card."""

import base64
import binascii
from typing import Any

from studio.formats.codec import FormatError, NoticeCollector, OpenedFile, UnsupportedContent
from studio.formats.io import png
from studio.formats.io.decoding import decode_text
from studio.formats.io.json_text import dump_json, object_at, parse_json

CARD_KEYWORDS = ("ccv3", "chara")  # the first wins
NOVELAI_KEYWORD = "naidata"
_URL_SAFE = bytes.maketrans(b"-_", b"+/")


def open_png(data: bytes, stem: str, notices: NoticeCollector) -> OpenedFile:
    texts = [chunk for chunk in png.chunks(data) if chunk.keyword]
    found = [chunk for keyword in CARD_KEYWORDS for chunk in texts if chunk.keyword == keyword]
    if not found:
        if book := next((chunk for chunk in texts if chunk.keyword == NOVELAI_KEYWORD), None):
            return _open_novelai(book, stem, notices)
        raise UnsupportedContent(
            "this picture has no card. A site may have removed it: download the original file."
        )
    winner, document = _first_readable(found, notices)
    if winner.kind != b"tEXt":
        notices.repair(f"The card was in a {winner.kind.decode()} chunk, which SillyTavern does not read.")
    copy = next((chunk for chunk in found[found.index(winner) + 1 :] if chunk.body != winner.body), None)
    other = _copy_in(copy, winner, document) if copy else None
    if copy and _essence(other) != _essence(document):
        notices.info(
            f"The picture has two different cards. The first “{winner.keyword}” was read, as SillyTavern "
            f"does; an export replaces the other (“{copy.keyword}”)."
        )
    alike = winner.keyword == "chara" or other == document
    return OpenedFile(document, stem, notices, png.with_texts(data, {}, removing=CARD_KEYWORDS), alike)


def embed_card(picture: bytes, chara: Any, ccv3: Any = None) -> bytes:
    cards = {"chara": chara} if ccv3 is None else {"chara": chara, "ccv3": ccv3}
    texts = {keyword: base64.b64encode(dump_json(card, indent=None)) for keyword, card in cards.items()}
    return png.with_texts(picture, texts, removing=CARD_KEYWORDS)


def _open_novelai(chunk: png.Chunk, stem: str, notices: NoticeCollector) -> OpenedFile:
    try:
        document = _parse(chunk, notices)
    except FormatError as cause:
        raise FormatError(f"the NovelAI lorebook in this picture cannot be read: {cause}") from None
    notices.info("The lorebook was taken out of the picture, which is not kept.")
    return OpenedFile(document, stem, notices)


def _first_readable(found: list[png.Chunk], notices: NoticeCollector) -> tuple[png.Chunk, Any]:
    first, last = found[0], found[-1]
    try:
        return first, _parse(first, notices)
    except FormatError as cause:
        fault = FormatError(f"the card in this picture cannot be read: {cause}")
    if last is first:
        raise fault
    try:
        document = _parse(last, notices)
    except FormatError:
        raise fault from None
    notices.repair(f"The picture’s “{first.keyword}” card is damaged; its “{last.keyword}” copy was read.")
    return last, document


def _parse(chunk: png.Chunk, notices: NoticeCollector) -> Any:
    text = chunk.text().strip()
    if not text.startswith(b"{"):
        try:
            text = base64.b64decode(text.translate(_URL_SAFE) + b"==")
        except binascii.Error:
            raise FormatError("it is not valid Base64.") from None
    return parse_json(decode_text(text, notices), notices)


def _copy_in(copy: png.Chunk, winner: png.Chunk, document: Any) -> Any:
    try:
        return document if copy.text() == winner.text() else _parse(copy, NoticeCollector())
    except FormatError:
        return None


def _essence(document: Any) -> Any:
    """Returns what a faithful V2 copy of a V3 card has in common with it."""
    data = object_at(document, "data") or document
    if not isinstance(data, dict):
        return None
    entries = object_at(data, "character_book").get("entries")
    rows = [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []
    texts = ("name", "description", "personality", "scenario", "first_mes", "mes_example", "system_prompt")
    return (
        [data.get(name) or "" for name in (*texts, "alternate_greetings")],
        [[row.get(name) for name in ("keys", "content", "enabled", "insertion_order")] for row in rows],
    )
