"""Takes out of Markdown what is not for a model to read. The rest stays as it was typed."""

import html
import re
import unicodedata
from collections.abc import Mapping
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from studio.formats.notes import plugins
from studio.formats.notes.leftovers import tidied
from studio.formats.notes.marks import CALLOUT, CODE, COMMENT, END, GAP, LITERAL, without_unseen

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MARK = re.compile(f"([{CODE}{COMMENT}])(\\d+){END}")
# One pass from left to right, since code may hold a comment's marks, and a comment those of code.
_PIECE = re.compile(
    r"(?P<fenced>^[ \t]*+(?P<quote>>)?+[ \t>]*+(?:[-*] )?(?P<fence>`{3,}+|~{3,}+)[ \t]*(?P<kind>[\w:-]*+)"
    r"[^`\n]*+(?P<inside>(?:\n(?!(?P=fence)\w)[^\n]*+)*?)"
    r"(?:\n[ \t>]*+(?P=fence)[`~]*[ \t]*$|(?(quote)(?=\n\n|\Z)|(?!))))"
    r"|^```dataview.*?(?=\n\n|\Z)"  # never closed
    r"|(?<![`\\])(?P<ticks>`++)(?P<code>[^\n]+?)(?<!`)(?P=ticks)(?!`)"
    r"|(?:(?<!\d)|(?=%%[^\n]{0,999}?%%))%%(?P<comment>.*?)(?:%%|(?P<open>\Z))"  # but not “100%%”
    r"|<!--(?P<nested>(?:(?!<!--|-->).|<!--(?:(?!<!--|-->).)*+-->)*+)-->|<!--(?P<html>.*?)(?:-->|(?P<open_html>\Z))"
    r"|<%(?:(?!<%).)*?%>|<(?P<tag>script|style|iframe|svg|video|audio)\b.*?</(?P=tag)>",
    re.DOTALL | re.MULTILINE,
)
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
    r"(?m)^ {0,3}\[([^\[\]^\n]+)\]: *<?(?:\w+://|data:|[#./]|\S+\.\w{2,4}\b)\S*(?: +[\"(].*)?$"
)
_REFERENCE = re.compile(r"\[([^\[\]\n]+)\](?:\[([^\[\]\n]*)\])?")
_HIDDEN_DEFINITION = re.compile(r"(?m)^\[(?://|comment)\]: *(?:#|<>) *[(\"](.*)[)\"] *$")
_FOOTNOTE = re.compile(r"(?m)^\[\^([^\]\s]+)\]:[ \t]*(.*(?:\n(?: {2,}|\t)\S.*)*)")
_TAG_LINE = re.compile(r"(?mi)^[ \t]*(?:tags?::? *)?(?:#(?=[\w/-]*[^\W\d])[\w/-]++[ \t,]*+)++$")
_TAGS = (
    "span|div|font|center|a|u|b|i|em|strong|small|big|mark|su[bp]|details|figure|table|tbody|thead|[uo]l|p|li"
    "|t[rdh]|h[1-6r]|summary|figcaption|aside|blockquote|code|pre|input|ins|cite|abbr|kbd|caption|col(?:group)?"
)
_REWRITES = tuple(
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"^([ \t]*(?:>[ \t]*)+)\[![^\]\n]*\][+-]?[ \t]*", rf"\1{GAP}{CALLOUT}"),  # a callout's kind
        (plugins.MARKERS, GAP),
        (r" ?\^\[([^\[\]\n]+)\]", r" (\1)"),  # a footnote
        (r"(?:^|[ \t])\^[A-Za-z0-9-]+[ \t]*$", GAP),  # a block's id
        (r"^[ \t]*[-*+](?: \[ \])?[ \t]*$", GAP),  # a list's item that was never filled in
        (r"(?<![=\w])==(?=[^\s=])([^=\n]+)==", r"\1"),
        (r"\[([\w -]{1,40}):: ([^\[\]\n]*)\]", r"\1: \2"),
        (r"(?<=[\w*]):: *$", f":{GAP}"),  # a field that was never filled in
        (r"^([ >*-]*+\w[\w -]{0,40}+\**)::(?=\w)", r"\1: "),
        (r"(?<=[\w*])::(?=\s)", ":"),
        (r"</?(?:s|del|strike)>", "~~"),
        (r"^(#+ .*?) *\{#[\w-]+\}$", r"\1"),
        (r"<(https?://[^<>\s]+)>", r"\1"),
        (r"<br ?/?>(?=.*\|)|</t[dh]>", " "),
        (r"<br ?/?>|</(?:p|li|tr|h\d|summary|figcaption)>(?!$)", "\n"),
        (rf"</?(?:{_TAGS})(?:\s+[\w-]+ ?=[^<>]*)? ?/?>", GAP),
    )
)
_ENTITY = re.compile(r"&(?:nbsp|amp|quot|[mn]dash|e[mn]sp|#\d{1,5});")
_ESCAPE = re.compile(r"(?<!\\)\\([-+=_#.!~&()\[\]>])")
_TRAILING_TAGS = re.compile(r"(?m)(?<=[.!?])(?: +#[^\W\d][\w/-]*+)++ *$")
_DIAGRAM_COMMENT = re.compile(r"(?m)^[ \t>]*%%(.*)\n")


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
        self.has_open_comment = False
        text = _PIECE.sub(self._set_aside, re.sub(f"[{CODE}-{CALLOUT}]", "", text))
        text = _HIDDEN_DEFINITION.sub(lambda found: self._mark(COMMENT, found[1]), text)
        text = _TAG_LINE.sub(lambda found: self._mark(COMMENT, found[0]), text)
        text = _TRAILING_TAGS.sub(lambda found: self._mark(COMMENT, found[0]), text)
        text, embeds = _EMBED.subn(GAP, text)
        self.had_embeds |= bool(embeds)
        text = without_links(_with_footnotes_in_place(text))
        for pattern, replacement in _REWRITES:
            text = pattern.sub(replacement, text)
        self.text = _ENTITY.sub(lambda found: html.unescape(found[0]), text)

    def finish(self, part: str) -> Cleaned:
        comments = [self._pieces[int(at)].strip() for kind, at in _MARK.findall(part) if kind == COMMENT]
        text = tidied(_MARK.sub(lambda found: GAP if found[1] == COMMENT else found[0], part))
        text = _ESCAPE.sub(r"\1", text)
        text = _MARK.sub(lambda found: self._pieces[int(found[2])], text)
        return Cleaned(text.replace(LITERAL, ""), tuple(each for each in comments if each))

    def _mark(self, kind: str, piece: str) -> str:
        self._pieces.append(piece)
        return f"{kind}{len(self._pieces) - 1}{END}"

    def _set_aside(self, found: re.Match[str]) -> str:
        if found["fenced"]:
            if found["kind"].startswith("ad-"):  # a callout, as an older plugin spells it
                inside = re.sub(
                    r"(?m)^(?:title: *|(?:collapse|icon|color):.*\n)", "", found["inside"][1:] + "\n"
                )
                return _PIECE.sub(self._set_aside, inside)
            if found["kind"] == "mermaid" and (remarks := _DIAGRAM_COMMENT.findall(found[0])):
                diagram = self._mark(CODE, _DIAGRAM_COMMENT.sub("", found[0]))
                return diagram + self._mark(COMMENT, "\n".join(remarks))
            if plugins.DATA.fullmatch(found["kind"]):
                data = without_links(_EMBED.sub("", plugins.DATA_NOISE.sub("", found[0])))
                return self._mark(CODE, data.replace(GAP, ""))
            if not plugins.QUERY.fullmatch(found["kind"]):
                return self._mark(CODE, found[0])
        elif code := found["code"]:
            if (shown := plugins.shown_for(code, self._properties)) is None:
                return self._mark(CODE, found[0])
            if shown != GAP:
                return _PIECE.sub(GAP, shown)
        elif comment := found["comment"] or found["nested"] or found["html"]:
            self.has_open_comment |= found["open"] is not None or found["open_html"] is not None
            return GAP if plugins.OWN_COMMENT.match(comment) else self._mark(COMMENT, comment)
        self.had_embeds = True
        return GAP


def normalized(text: str) -> str:
    """Gives one spelling to line breaks, spaces and accents, so that keys match the text."""
    return unicodedata.normalize(
        "NFC", re.sub(r"\r*\n|\r", "\n", text).replace("\xa0", " ").replace("\0", "")
    )


def without_links(text: str) -> str:
    text = _LINK.sub(lambda found: found[1] or GAP, _WIKI_LINK.sub(_visible_words, text))
    if labels := {label.casefold() for label in _DEFINITION.findall(text)}:
        text = _REFERENCE.sub(
            lambda found: found[1] if (found[2] or found[1]).casefold() in labels else found[0],
            _DEFINITION.sub(GAP, text),
        )
    return text


def headings_in(lines: list[str]) -> list[Heading]:
    """Those in lists and quotations do not count, and neither does a paragraph above a rule."""
    tokens = _parser().parse("\n".join(map(without_unseen, lines)))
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
    return words.strip() or " > ".join(parts) or GAP


def _with_footnotes_in_place(text: str) -> str:
    """A footnote at the end of a document would otherwise land in the last entry."""
    if "[^" not in text:
        return text
    notes = {label: " ".join(words.split()) for label, words in _FOOTNOTE.findall(text)}
    used = set(re.findall(r"\[\^([^\]\s]+)\]", _FOOTNOTE.sub("", text))) & notes.keys()
    text = _FOOTNOTE.sub(lambda found: GAP if found[1] in used else found[0], text)
    return re.sub(r" ?\[\^([^\]\s]+)\]", lambda at: f" ({notes[at[1]]})" if at[1] in used else at[0], text)
