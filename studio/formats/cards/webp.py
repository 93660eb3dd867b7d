"""A card in a WebP picture's EXIF comment, as TavernAI and early SillyTavern wrote it. Import only."""

import base64
import re
from dataclasses import replace

from studio.formats.cards.reader import read_card, version_of
from studio.formats.codec import (
    Codec,
    Container,
    Format,
    FormatError,
    NoticeCollector,
    OpenedFile,
    UnsupportedContent,
)
from studio.formats.io.decoding import decode_text
from studio.formats.io.json_text import parse_json
from studio.formats.io.pictures import as_png, opened_picture
from studio.lore.contents import Contents

FORMAT = Format("webp-card", "Character card in a WebP picture", (".webp",), holds_card=True)
_EXIF_DIRECTORY, _USER_COMMENT = 0x8769, 0x9286
_CHARSET_NAME = re.compile(rb"^(?:ASCII\0{3}|UNICODE\0|\0{8})")
_NO_CARD = "this WebP picture has no card. A site may have converted it: download the original file."


def _open(source: OpenedFile) -> OpenedFile:
    data, stem, notices = source.document, source.stem, source.notices
    with opened_picture(data) as picture:
        exif = picture.getexif()
        comment = exif.get_ifd(_EXIF_DIRECTORY).get(_USER_COMMENT) or exif.get(_USER_COMMENT)
    if isinstance(comment, str):
        comment = comment.encode("latin-1", "replace")  # back to the bytes that Pillow read
    text = _unwrapped(_CHARSET_NAME.sub(b"", comment), notices) if isinstance(comment, bytes) else ""
    if not text.startswith("{"):
        raise UnsupportedContent(_NO_CARD)
    try:
        document = parse_json(text, notices)
    except FormatError as cause:
        raise FormatError(f"the card in this picture cannot be read: {cause}") from None
    if version_of(document) is None:
        raise UnsupportedContent(_NO_CARD)
    return OpenedFile(document, stem, notices, as_png(data, notices))


def _unwrapped(comment: bytes, notices: NoticeCollector) -> str:
    """The JSON stands as it is, as a list of its bytes' numbers, or in Base64."""
    try:
        text = decode_text(comment, notices).strip()
        if text.startswith("{"):
            return text
        data = bytes(map(int, text.split(","))) if "," in text else base64.b64decode(f"{text}==")
        return decode_text(data, notices).strip()
    except (FormatError, ValueError):
        return ""


def _read(source: OpenedFile) -> Contents:
    return replace(read_card(source, version_of(source.document) or 1), format=FORMAT.name)


CODEC = Codec(FORMAT, _read, opens={Container.WEBP: _open})
