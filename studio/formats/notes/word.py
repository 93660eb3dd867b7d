"""A Word document as HTML. Tracked changes count as accepted."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from xml.etree import ElementTree

import mammoth

from studio.formats.codec import FormatError
from studio.formats.io.archive import Archive, pack

_DOCUMENT, _STYLES = "word/document.xml", "word/styles.xml"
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
    "r.StudioHidden => span.hidden-text",
    *(f"p.StudioHeading{level} => h{level}:fresh" for level in range(1, 7)),
)
_USUAL_SIZE = 22  # in half points
_LONGEST_HEADING = 80


def html_of(data: bytes, archive: Archive) -> str:
    try:
        styles = ElementTree.fromstring(archive.read(_STYLES) if _STYLES in archive.sizes else "<none/>")
        headings = list(_heading_styles(styles))
        if _DOCUMENT in archive.sizes:
            data = _restyled(archive, styles, {style_id for style_id, _ in headings})
        result = mammoth.convert_to_html(
            io.BytesIO(data),
            style_map="\n".join((*_STYLE_MAP, *(rule for _, rule in headings))),
            include_embedded_style_map=False,
            convert_image=mammoth.images.img_element(lambda _: {}),
        )
    except Exception as error:  # mammoth has no error of its own, and passes on whatever it meets
        raise FormatError(
            "the Word document is damaged: its text cannot be read. Open it in Word and save it again."
        ) from error
    return str(result.value)


def _restyled(archive: Archive, styles: ElementTree.Element, heading_ids: set[str]) -> bytes:
    """mammoth sees only styles, so hidden text and headings that were formatted by hand are given one."""
    root = ElementTree.fromstring(archive.read(_DOCUMENT))
    for letters in root.iterfind(f".//{_W}r/{_W}rPr[{_W}vanish]"):
        if _value(letters, "vanish") not in ("0", "false", "off"):
            _set_style(letters, "rStyle", "StudioHidden")
    for wrapper in root.iter():
        if wrapper.tag in (
            f"{_W}customXml",
            f"{_W}fldSimple",
            f"{_W}moveTo",
        ):  # mammoth drops their text
            wrapper.tag = f"{_W}smartTag"
    lines = root.findall(f"{_W}body/{_W}p")
    outlined = ((line, _value(line, "outlineLvl")) for line in lines)
    levels = {
        line: int(level) + 1 for line, level in outlined if level in tuple("012345") and _is_short(line)
    }
    if not levels and heading_ids.isdisjoint(_value(line, "pStyle") for line in lines):
        levels = _levels_by_size(lines, styles)
    for line, level in levels.items():
        if (look := line.find(f"{_W}pPr")) is None:
            line.insert(0, look := ElementTree.Element(f"{_W}pPr"))
        if _value(look, "pStyle") not in (*heading_ids, "Title"):
            _set_style(look, "pStyle", f"StudioHeading{level}")
    parts = {name: archive.read(name) for name in archive.sizes if name.endswith((".xml", ".rels"))}
    return pack(parts | {_DOCUMENT: ElementTree.tostring(root)})


def _levels_by_size(
    lines: list[ElementTree.Element], styles: ElementTree.Element
) -> dict[ElementTree.Element, int]:
    """A short line in larger letters than the text is a heading. The largest are the highest."""
    default = styles.find(f"{_W}docDefaults")
    usual = _size(default, _USUAL_SIZE) if default is not None else _USUAL_SIZE
    sizes = {line: min(_size(run, usual) for run in runs) for line in lines if (runs := _runs(line))}
    prose = Counter(size for line, size in sizes.items() if not _is_short(line))
    body = prose.most_common(1)[0][0] if prose else usual
    large = {line: size for line, size in sizes.items() if size > body + 2 and _is_short(line)}
    ranks = sorted(set(large.values()), reverse=True)
    return {line: min(ranks.index(size) + 1, 6) for line, size in large.items()}


def _runs(line: ElementTree.Element) -> list[ElementTree.Element]:
    return [run for run in line.iter(f"{_W}r") if run.findtext(f"{_W}t", "").strip()]


def _size(part: ElementTree.Element, usual: int) -> int:
    return int(size) if (size := _value(part, "sz")).isdecimal() else usual


def _is_short(line: ElementTree.Element) -> bool:
    text = "".join(each.text or "" for each in line.iter(f"{_W}t")).strip()
    return len(text) <= _LONGEST_HEADING and not text.endswith((".", "。"))


def _set_style(look: ElementTree.Element, kind: str, style_id: str) -> None:
    look[:] = [ElementTree.Element(f"{_W}{kind}", {f"{_W}val": style_id}), *look]  # the first one counts


def _heading_styles(styles: ElementTree.Element) -> Iterator[tuple[str, str]]:
    """Yields ids and rules. A style of any name or language is a heading if it has a level in the outline."""
    levels: dict[str, int] = {}
    for style in styles.iter(f"{_W}style"):
        name, outline, base = (_value(style, part) for part in ("name", "outlineLvl", "basedOn"))
        named = _HEADING.fullmatch(name)
        level = int(named[1]) if named else int(outline) + 1 if outline.isdigit() else levels.get(base, 0)
        if 0 < level <= 6 and style.get(f"{_W}type") == "paragraph":
            levels[style.get(f"{_W}styleId", "")] = level
            quoted = name.replace("\\", "\\\\").replace("'", "\\'")
            yield style.get(f"{_W}styleId", ""), f"p[style-name='{quoted}'] => h{level}:fresh"


def _value(style: ElementTree.Element, part: str) -> str:
    found = style.find(f".//{_W}{part}")
    return "" if found is None else found.get(f"{_W}val", "")
