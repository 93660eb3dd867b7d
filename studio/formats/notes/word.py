"""A Word document as HTML. Tracked changes count as accepted."""

import io
import re
from collections.abc import Iterator
from xml.etree import ElementTree

import mammoth

from studio.formats.codec import FormatError
from studio.formats.io.archive import Archive

_STYLES = "word/styles.xml"
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_HEADING = re.compile(
    r"(?i)(?:heading|überschrift|titre|título|titolo|kop|rubrik|nagłówek|nadpis"
    r"|заголовок|标题|見出し|제목) ?([1-6])"
)
_STYLE_MAP = (
    "p[style-name='Title'] => p.title:fresh",
    "p[style-name^='toc '] => !",
    "p[style-name^='List Bullet'] => ul > li:fresh",
    "p[style-name^='List Number'] => ol > li:fresh",
    "comment-reference => sup",
)


def html_of(data: bytes, archive: Archive) -> str:
    try:
        result = mammoth.convert_to_html(
            io.BytesIO(data),
            style_map="\n".join((*_STYLE_MAP, *_heading_styles(archive))),
            include_embedded_style_map=False,
            convert_image=mammoth.images.img_element(lambda _: {}),
        )
    except Exception as error:  # mammoth has no error of its own, and passes on whatever it meets
        raise FormatError(
            "the Word document is damaged: its text cannot be read. Open it in Word and save it again."
        ) from error
    return str(result.value)


def _heading_styles(archive: Archive) -> Iterator[str]:
    """A style of any name or language is a heading if it has a level in the outline."""
    if _STYLES not in archive.sizes:
        return
    levels: dict[str, int] = {}
    for style in ElementTree.fromstring(archive.read(_STYLES)).iter(f"{_W}style"):
        name, outline, base = (_value(style, part) for part in ("name", "outlineLvl", "basedOn"))
        named = _HEADING.fullmatch(name)
        level = int(named[1]) if named else int(outline) + 1 if outline.isdigit() else levels.get(base, 0)
        if 0 < level <= 6 and style.get(f"{_W}type") == "paragraph":
            levels[style.get(f"{_W}styleId", "")] = level
            quoted = name.replace("\\", "\\\\").replace("'", "\\'")
            yield f"p[style-name='{quoted}'] => h{level}:fresh"


def _value(style: ElementTree.Element, part: str) -> str:
    found = style.find(f".//{_W}{part}")
    return "" if found is None else found.get(f"{_W}val", "")
