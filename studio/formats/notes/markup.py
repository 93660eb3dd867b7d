"""Takes out of Markdown what is not for a model to read. The rest stays as it was typed."""

import html
import re
import unicodedata
from collections.abc import Mapping
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# Unicode keeps these for a program's own use. They stand for a piece that was set aside.
_CODE, _COMMENT, _END, _GAP = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
_MARK = re.compile(f"([{_CODE}{_COMMENT}])(\\d+){_END}")
_UNSEEN = re.compile(f"{_COMMENT}\\d+{_END}|{_GAP}")
# One pass from left to right, since code may hold a comment's marks, and a comment those of code.
_PIECE = re.compile(
    r"(?P<fenced>^(?P<lead>[ \t>]*+(?:[-*] )?)(?P<fence>`{3,}+|~{3,}+)[ \t]*(?P<kind>[\w-]*+)[^`\n]*+\n"
    r"(?P<inside>.*?)(?:^[ \t>]*+(?P=fence)[`~]*[ \t]*$))"
    r"|(?<![`\\])(?P<ticks>`++)(?P<code>[^\n]+?)(?<!`)(?P=ticks)(?!`)"
    r"|%%(?P<comment>.*?)(?:%%|\Z)"
    r"|<!--(?P<nested>(?:(?!<!--|-->).|<!--(?:(?!<!--|-->).)*+-->)*+)-->|<!--(?P<html>.*?)(?:-->|\Z)"
    r"|<%(?:(?!<%).)*?%>|<(?P<tag>script|style|iframe|svg|video|audio)\b.*?</(?P=tag)>",
    re.DOTALL | re.MULTILINE,
)
_QUERY = re.compile(
    r"(?i)dataview\w*|datacore\w*|query|tasks|base|leaflet|zoommap|mapview|button|meta-bind.*|tracker|todoist"
    r"|toc|table-of-contents|folder-?overview|folder-index.*|ccard|calendarium|chart\w*|compressed-json|dbfolder"
)
_INLINE_QUERY = re.compile(r"\$?=\s*[^\s=]|(?:INPUT|VIEW|BUTTON)\[|button-")
_OWN_PROPERTY = re.compile(r"=\s*this\.([\w.-]+)\s*")
_PLUGIN_DATA = re.compile(r"\s*(?:kanban:settings|(?:Begin|End) (?:Waypoint|Landmark))")
# With spaces in it, and no sign of an address, it is a remark in brackets.
_TARGET = (
    r"\((?=[^\s)]*+\)|\s*<|\S++ +[\"'=]|[^)\n]*?(?:://|\.\w{2,4}[)#]|\(\S*\)\)))"
    r"(?:<[^<>\n]*>|[^()\n]|\([^()\n]*\))*+\)"
)
_WORDS = r"\[((?:[^\[\]\n]|\[[^\[\]\n]*\])*+)\]"
_EMBED = re.compile(rf"!\[\[[^\n]{{0,500}}?\]\]|!{_WORDS}(?:{_TARGET}|\[[^\[\]\n]*\])|<img\b[^<>]*>")
_WIKI_LINK = re.compile(r"\[\[(?!\[)([^\n]{0,500}?)\]\]")
_LINK = re.compile(rf"(?<!\\){_WORDS}{_TARGET}")
_DEFINITION = re.compile(
    r"(?m)^ {0,3}\[([^\[\]^\n]+)\]: *<?(?:\w+://|[#./]|\S+\.\w{2,4}\b)\S*(?: +[\"(].*)?$"
)
_REFERENCE = re.compile(r"\[([^\[\]\n]+)\](?:\[([^\[\]\n]*)\])?")
_HIDDEN_DEFINITION = re.compile(r"(?m)^\[(?://|comment)\]: *(?:#|<>) *[(\"](.*)[)\"] *$")
_FOOTNOTE = re.compile(r"(?m)^\[\^([^\]\s]+)\]:[ \t]*(.*(?:\n(?: {2,}|\t)\S.*)*)")
_TAG_LINE = re.compile(r"(?mi)^[ \t]*(?:tags?::? *)?(?:#(?=[\w/-]*[^\W\d])[\w/-]++[ \t,]*+)++$")
_TAGS = "span|div|font|center|a|u|b|i|em|strong|small|big|mark|su[bp]|details|figure|table|tbody|thead|[uo]l"
_REWRITES = tuple(
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"^([ \t]*(?:>[ \t]*)+)\[![^\]\n]*\][+-]?[ \t]*", rf"\1{_GAP}"),  # a callout's kind
        (r"(?:^|[ \t])\^[A-Za-z0-9-]+[ \t]*$", _GAP),  # a block's id
        (r"^[ \t]*[-*+](?: \[ \])?[ \t]*$", _GAP),  # a list's item that was never filled in
        (r"(?<![=\w])==(?=[^\s=])([^=\n]+)==", r"\1"),
        (r"\[([\w -]{1,40}):: ([^\[\]\n]*)\]", r"\1: \2"),
        (r"(?<=[\w*]):: ", ": "),
        (r"^(#+ .*?) *\{#[\w-]+\}$", r"\1"),
        (r"<(https?://[^<>\s]+)>", r"\1"),
        (r"<br ?/?>(?=.*\|)|</t[dh]>", " "),
        (r"<br ?/?>|</(?:p|li|tr|h\d|summary|figcaption)>(?!$)", "\n"),
        (rf"</?(?:{_TAGS}|p|li|t[rdh]|h[1-6r]|summary|figcaption|aside)(?:\s+[\w-]+=[^<>]*)? ?/?>", _GAP),
    )
)
_ENTITY = re.compile(r"&(?:nbsp|amp|quot|[mn]dash|e[mn]sp|#\d{1,5});")
_GAPS = re.compile(rf"(?<![ \t])([ \t]*+)(?:{_GAP}([ \t]*+))++")
_BARE_LINE = re.compile(rf"[\s>*+_#{_GAP}-]*|\s*\d+\.[\s{_GAP}]*")
_RULE = re.compile(r"[\s>]*(?:[-*_] *){3,}|[\s>]*")
_ATX = re.compile(r"[ >]*(#{1,6})(?:\s|$)")


class Heading(NamedTuple):
    start: int  # lines
    end: int
    level: int
    title: str


class Cleaned(NamedTuple):
    text: str
    comments: tuple[str, ...]


class Markup:
    """`text` has marks in place of code and comments, so it can be cut anywhere. `finish` takes a part."""

    def __init__(self, text: str, properties: Mapping[str, str] | None = None) -> None:
        self._pieces: list[str] = []
        self._properties = properties or {}
        self.had_embeds = False  # or queries, or other code that only an application runs
        text = _PIECE.sub(self._set_aside, re.sub(f"[{_CODE}-{_GAP}]", "", text))
        text = _HIDDEN_DEFINITION.sub(lambda found: self._mark(_COMMENT, found[1]), text)
        text = _TAG_LINE.sub(lambda found: self._mark(_COMMENT, found[0]), text)
        text, embeds = _EMBED.subn(_GAP, text)
        self.had_embeds |= bool(embeds)
        text = without_links(_with_footnotes_in_place(text))
        for pattern, replacement in _REWRITES:
            text = pattern.sub(replacement, text)
        self.text = _ENTITY.sub(lambda found: html.unescape(found[0]), text)

    def finish(self, part: str) -> Cleaned:
        comments = [self._pieces[int(at)].strip() for kind, at in _MARK.findall(part) if kind == _COMMENT]
        lines = _UNSEEN.sub(_GAP, part).split("\n")
        lines = [_closed_up(line) for line in lines if not (_GAP in line and _BARE_LINE.fullmatch(line))]
        text = re.sub(r"\n{3,}", "\n\n", "\n".join(_without_empty_headings(lines)))
        return Cleaned(_MARK.sub(lambda found: self._pieces[int(found[2])], text), (*filter(None, comments),))

    def _mark(self, kind: str, piece: str) -> str:
        self._pieces.append(piece)
        return f"{kind}{len(self._pieces) - 1}{_END}"

    def _set_aside(self, found: re.Match[str]) -> str:
        if found["fenced"]:
            if found["kind"].startswith("ad-"):  # a callout, as an older plugin spells it
                inside = re.sub(r"(?m)^(?:title: *|(?:collapse|icon|color):.*\n)", "", found["inside"])
                return _PIECE.sub(self._set_aside, inside)
            if not _QUERY.fullmatch(found["kind"]):
                return self._mark(_CODE, found[0])
        elif code := found["code"]:
            if (own := _OWN_PROPERTY.fullmatch(code)) and (value := self._properties.get(own[1].lower())):
                return _PIECE.sub(_GAP, value)
            if not _INLINE_QUERY.match(code):
                return self._mark(_CODE, found[0])
        elif comment := found["comment"] or found["nested"] or found["html"]:
            return _GAP if _PLUGIN_DATA.match(comment) else self._mark(_COMMENT, comment)
        self.had_embeds = True
        return _GAP


def normalized(text: str) -> str:
    """Gives one spelling to line breaks, spaces and accents, so that keys match the text."""
    return unicodedata.normalize(
        "NFC", re.sub(r"\r*\n|\r", "\n", text).replace("\xa0", " ").replace("\0", "")
    )


def seen(line: str) -> str:
    """Returns a line of `Markup.text` without the marks of what has left it."""
    return _UNSEEN.sub("", line).strip()


def unseen(line: str) -> str:
    return "".join(_UNSEEN.findall(line))


def without_links(text: str) -> str:
    text = _LINK.sub(lambda found: found[1] or _GAP, _WIKI_LINK.sub(_visible_words, text))
    if labels := {label.casefold() for label in _DEFINITION.findall(text)}:
        text = _REFERENCE.sub(
            lambda found: found[1] if (found[2] or found[1]).casefold() in labels else found[0],
            _DEFINITION.sub(_GAP, text),
        )
    return text


def headings_in(lines: list[str]) -> list[Heading]:
    """Those in lists and quotations do not count, and neither does a paragraph above a rule."""
    tokens = _parser().parse("\n".join(_UNSEEN.sub("", line) for line in lines))
    found = []
    for token, words in pairwise(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map:
            is_prose = token.markup in "-=" and re.search(r"\n|[.!?]$|: |.{80}", words.content)
            if not is_prose and words.content:
                found.append(Heading(token.map[0], token.map[1], int(token.tag[1]), words.content))
    return found


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).disable(["inline", "fence"])


def _visible_words(link: re.Match[str]) -> str:
    target, _, words = link[1].replace("\\|", "|").partition("|")
    note, *places = target.split("#")
    note = note.partition("^")[0].rpartition("/")[2].removesuffix(".md")
    parts = [part.strip() for part in (note, *places) if part.strip() and not part.startswith("^")]
    return words.strip() or " > ".join(parts) or _GAP


def _with_footnotes_in_place(text: str) -> str:
    """A footnote at the end of a document would otherwise land in the last entry."""
    if "[^" not in text:
        return text
    notes = {label: " ".join(words.split()) for label, words in _FOOTNOTE.findall(text)}
    used = set(re.findall(r"\[\^([^\]\s]+)\]", _FOOTNOTE.sub("", text))) & notes.keys()
    text = _FOOTNOTE.sub(lambda found: _GAP if found[1] in used else found[0], text)
    return re.sub(r" ?\[\^([^\]\s]+)\]", lambda at: f" ({notes[at[1]]})" if at[1] in used else at[0], text)


def _closed_up(line: str) -> str:
    def space(gap: re.Match[str]) -> str:
        if gap.start() == 0:
            return gap[1]
        return " " * bool(gap[2] or (gap[1] and line[gap.end() : gap.end() + 1] not in ".,;:!?"))

    return (_GAPS.sub(space, line) if _GAP in line else line).rstrip()


def _without_empty_headings(lines: list[str]) -> list[str]:
    """Also drops rules and blank lines at both ends."""
    kept: list[str] = []
    below = 0  # the level of the next heading that is kept, or 7 for text
    for line in reversed(lines):
        if heading := _ATX.match(line):
            # In a callout, headings are captions, and their levels mean nothing.
            is_caption = line.startswith(">") and line[heading.end() :].strip()
            if not is_caption and (len(heading[1]) >= below or not line[heading.end() :].strip()):
                continue
            below = 7 if is_caption else len(heading[1])
        elif not _RULE.fullmatch(line):
            below = 7
        elif not kept:
            continue
        kept.append(line)
    while kept and _RULE.fullmatch(kept[-1]):
        kept.pop()
    return kept[::-1]
