"""Finds the labelled fields of the status blocks that cards make a model print, in any language."""

import html
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from studio.continuity.ledger import folded

_EMOJI = "\u2190-\u24ff\u25a0-\u2bff\ufe0f\u200d\U0001f000-\U0001faff"  # without the lines that draw boxes
_HTML = re.compile(
    "a|b|blockquote|br|center|code|d[dlt]|details|div|em|font|h[1-6r]|i|img|li|mark|[ou]l|p|pre|q|s|section"
    "|small|span|strong|su[bp]|summary|table|tbody|t[dhr]|thead|u"
)
_INLINE = {"a", "b", "code", "em", "font", "i", "img", "mark", "q", "s", "small", "span", "strong", "u"}
_TAG = re.compile(r"<(/?)([^\W\d][\w:-]*(?<!:))((?:\s[^<>]*)?)/?>")
_LEAF = re.compile(r"<([^\W\d][\w:-]*)(?:\s[^<>]*)?>([^<>]{0,2000})</\1\s*>")
_NAMED = re.compile(r"""\bname\s*=\s*["']([^"']+)["']""")
_UNSEEN = re.compile(
    r"<(style|script|think|thinking)\b.*?</\1>|<!--|-->|```(?:\w+(?=[ \r]*\n))?", re.S | re.I
)
_ROW = re.compile(r'<tr\b.*?</tr>|</dt>\s*<dd|": *\[[^\[\]{}]*\]', re.S | re.I)
_SIDE_BY_SIDE = re.compile(r"(?<![:：])</(?:span|b|strong)>(?= *<span)|(?<![:：])</dt>", re.I)
_BETWEEN = re.compile(
    rf"[|｜│┃║]|(?<=[\]】』}}>])\s*(?=[\[【『{{<])|` +`"
    r'|(?<=[\w"\]]),\s*(?="[^"]{1,40}":)'
    rf"|(?<=\s)(?=\*\*[^*:：\n]{{1,40}}(?:[:：]\*\*|\*\*[:：]))"
    rf"|(?<=[^\s{_EMOJI}:：*>-]) +(?=[{_EMOJI}]+ ?[^\s:：]{{1,20}}[:：])"
)
# These end a field only after one, and before a label with a capital.
_NEXT_FIELD = re.compile(r"(?:[,;]| [•·/]) +(?=[^\W\d_a-z]\w*(?: \w+)?: )(?![^(]*\))|；(?=\w{1,8}：)")
_FIELD = re.compile(r"([^:：]{1,60}?)(?:(?<!\d):|:(?!\d)|：|(?<=\*\*) [-–—] )(?!//)(.*)")
_SIGNED = re.compile(rf"\W*(\w+(?: \w+)?) (?:=|→|->) (.+)|[\s\[]*[{_EMOJI}]+ ?(\w+(?: \w+)?) [-–—] (.+)")
_UNPUNCTUATED = re.compile(rf"\W*?[\[【]([^\]】]{{1,40}})[\]】](.+)|[\s\[>*-]*([{_EMOJI}]+)(.+)")
_BULLET = re.compile(r"\s*[-*•+] +(.+)")
_RULER = re.compile(r"[\s|:+=-]*")
_TRIM = ' \t\r*_`"\0'
_PAIRS = (("[", "]"), ("【", "】"), ("『", "』"), ("{", "}"), ("(", ")"), ("<", ">"))
_NAME_LABELS = {
    "name",
    "character",
    "npc",
    "nom",
    "nombre",
    "nome",
    "имя",
    "персонаж",
    "名前",
    "姓名",
    "角色",
    "이름",
}
_ABOUT = re.compile(
    r"'s\b.*|\b(?:current|status|stats|state|info|of)\b|的?状态|の?状態"
)  # as in “Ada’s status”
_MOST_WORDS = 5  # in a label


class Labelled(NamedTuple):
    label: str
    value: str
    start: int  # of its line, or its part of the line
    end: int
    owner: str = ""  # the character whose block it is in, if the block says


class _Heading(NamedTuple):
    text: str
    start: int
    is_name: bool = False


def fields_in(text: str, names: Collection[str] = ()) -> list[Labelled]:
    """A heading is a character's if it is among the folded `names`, or if its labels come twice."""
    parts = _parts(text)
    headings, heading = defaultdict(set), ""
    for part in parts:
        if isinstance(part, _Heading):
            heading = part.text
        else:
            headings[folded(part.label)].add(heading)
    repeating = {each for same in headings.values() if len(same) > 1 for each in same}
    found, owner = [], ""
    for part in parts:
        if not isinstance(part, _Heading):
            found.append(part._replace(owner=part.owner or owner))
        elif part.is_name or part.text in repeating or folded(part.text) in names:
            owner = part.text
        else:
            owner = bare if (bare := _ABOUT.sub("", folded(part.text)).strip(" -–—")) in names else ""
    return found


@lru_cache(maxsize=16_384)
def _parts(text: str) -> tuple[Labelled | _Heading, ...]:
    """Tags are blanked out and not removed, so that everything keeps its place."""
    parts: list[Labelled | _Heading] = []

    def leaf(found: re.Match[str]) -> str:
        if (
            _HTML.fullmatch(found[1].lower())
            or "\n" in found[2].strip()
            or re.search(r"[^\W\d][:：]", found[2])
        ):
            return found[0]
        parts.extend(_field(found[1].replace("_", " "), found[2], *found.span()))
        return "\n" * len(found[0])

    def tag(found: re.Match[str]) -> str:
        is_end, name = found[1], found[2].lower()
        if not (is_end or _HTML.fullmatch(name)):
            named = _NAMED.search(found[3])
            parts.append(_Heading(named[1] if named else found[2], found.start(), bool(named)))
        if name in ("td", "th", "tr"):
            mark = "\0" if is_end and name != "tr" else "\n" if name == "tr" and not is_end else "|"
        else:
            mark = "\0" if name in _INLINE or name == "dd" else "\n"
        return mark.ljust(len(found[0]), "\0")

    plain = _UNSEEN.sub(lambda found: "\n" * len(found[0]), text)
    plain = _ROW.sub(lambda found: found[0].replace("\n", " "), plain)
    plain = _SIDE_BY_SIDE.sub(lambda found: ":".ljust(len(found[0]), "\0"), _LEAF.sub(leaf, plain))
    lines = [each for each in re.finditer(r"[^\n]+", _TAG.sub(tag, plain)) if each[0].strip(_TRIM)]
    for is_table, run in groupby(lines, _is_row):
        parts += (_table if is_table else _lines)(list(run))
    return tuple(sorted(parts, key=lambda each: each.start))


def _cells(line: re.Match[str]) -> list[str]:
    return line[0].strip(" \t\r\0").removeprefix("|").removesuffix("|").split("|")


def _is_row(line: re.Match[str]) -> bool:
    cells = _cells(line)
    is_framed = line[0].strip(" \t\0").startswith("|") and len(cells) > 1
    is_labelled = all((found := _FIELD.match(each)) and _value(found[2]) for each in cells)
    return is_framed and (bool(_RULER.fullmatch(line[0])) or not is_labelled)


def _table(lines: list[re.Match[str]]) -> Iterator[Labelled | _Heading]:
    rows = [(_cells(each), each.span()) for each in lines if not _RULER.fullmatch(each[0])]
    if not rows:
        return
    (head, _), *body = rows
    is_by_name = folded(_label(head[0])) in _NAME_LABELS and len(body) > 0
    has_ruler = len(rows) < len(lines)
    if len(head) == 2 and not (is_by_name and has_ruler):
        for cells, span in rows:
            yield from _field(cells[0], " ".join(cells[1:]), *span)
        if not (has_ruler and len(body) == 1):  # or it can be read both ways
            return
    for cells, span in body:
        if not _label(head[0]) and len(head) > 2:  # a column for each character
            for owner, value in zip(head[1:], cells[1:], strict=False):
                yield from _field(cells[0], value, *span, _label(owner))
        else:
            skipped = int(is_by_name or len(body) > 1)
            for label, value in zip(head[skipped:], cells[skipped:], strict=False):
                yield from _field(label, value, *span, _label(cells[0]) * skipped)


def _lines(lines: list[re.Match[str]]) -> Iterator[Labelled | _Heading]:
    skipped = 0
    for at, line in enumerate(lines):
        if at < skipped:
            continue
        start = line.start()
        cuts = _cuts(line[0])
        for first, end in zip([0, *(b for _, b in cuts)], [*(a for a, _ in cuts), len(line[0])], strict=True):
            part, span = line[0][first:end].replace("\0", ""), (start + first, start + end)
            found = _FIELD.match(part)
            if signed := _SIGNED.match(part):
                label, value = filter(None, signed.groups())
                yield from _field(label, value, *span)
            elif found and not _value(found[2]) and not cuts:
                items = _items(lines[at + 1 : at + 50])
                skipped = at + 1 + len(items)
                if items:
                    yield from _field(found[1], "; ".join(items), span[0], lines[skipped - 1].end())
                elif label := _label(found[1]):
                    yield _Heading(label, span[0])
            elif found:
                yield from _field(found[1], found[2], *span)
            else:
                if (label := _label(part)) and not _BULLET.match(part):
                    yield _Heading(label, span[0])
                if bare := _UNPUNCTUATED.match(part):
                    yield from _field(bare[1] or bare[3], bare[2] or bare[4], *span)


def _cuts(line: str) -> list[tuple[int, int]]:
    first = _FIELD.match(line)
    later = _NEXT_FIELD.finditer(line, first.start(2)) if first else ()
    return sorted(each.span() for each in (*_BETWEEN.finditer(line), *later))


def _items(lines: list[re.Match[str]]) -> list[str]:
    """Returns the plain bullets that these lines begin with, or else one short line that is no sentence."""
    items = []
    if lines and lines[0][0][0].isalnum() and not re.search("[:：|]", lines[0][0]) and _label(lines[0][0]):
        is_heading = len(lines) > 1 and (below := _FIELD.match(lines[1][0])) and _value(below[2])
        return [] if is_heading else [_value(lines[0][0])]
    for line in lines:
        if not (bullet := _BULLET.match(line[0])) or _FIELD.match(line[0]):
            break
        items.append(_value(bullet[1]))
    return items


def _field(label: str, value: str, start: int, end: int, owner: str = "") -> Iterator[Labelled | _Heading]:
    name, value = _label(label) or "".join(re.findall(f"[{_EMOJI}]", label)).strip("\ufe0f"), _value(value)
    if value and folded(name) in _NAME_LABELS and not owner:
        yield _Heading(_label(value), start, is_name=True)
    elif name and value:
        yield Labelled(name, value, start, end, owner)


def _label(text: str) -> str:
    """Returns nothing for what reads as a sentence."""
    bare = html.unescape(text).replace("\0", "")
    bare = re.sub(rf"^[\W_]*\d\d?[.)] [\W_]*|^[\W_]+|[\s_*`\"#=:：\]】}}>~{_EMOJI}-]+$", "", bare[:200])
    is_label = len(bare.split()) <= _MOST_WORDS and not re.search(r"[!?“”\"。，]|\.$|\w{4}\. ", bare)
    return " ".join(bare.split()) if is_label and len(bare) <= 40 and any(map(str.isalpha, bare)) else ""


def _value(text: str) -> str:
    value = html.unescape(text).replace("\0", "").replace("**", "").strip(_TRIM).removesuffix('",')
    if value.startswith("["):  # a list in JSON, or brackets around each item
        value = value.rstrip(",} ")
        value = value[1:].rstrip("]") if "], [" in value and value.endswith("]") else value
    for opening, closing in _PAIRS:
        is_wrapped = value.startswith(opening) and value.count(closing) == 1
        if value.endswith(closing) and (is_wrapped or value.count(closing) > value.count(opening)):
            value = value[is_wrapped:-1].strip(_TRIM)
    return " ".join(re.sub(r'"\s*,\s*"|(?<=\w)\], *\[', "; ", value).split())
