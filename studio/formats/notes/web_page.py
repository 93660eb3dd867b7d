"""HTML as Markdown: a saved page, an export from Google Docs, or what mammoth makes of a Word file."""

import re

from bs4 import BeautifulSoup, Comment, Tag
from markdownify import MarkdownConverter

from studio.formats.codec import FormatError, NoticeCollector
from studio.formats.notes.marks import LITERAL
from studio.formats.notes.note import EMBEDS_LEFT_OUT

_HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
_AROUND_THE_TEXT = (
    "head, title, script, style, noscript, template, nav, body > footer, button, select, svg, iframe, del,"
    "[role=navigation], #toc, .toc, .navbox, .mw-editsection, .mw-jump-link, .printfooter, .catlinks,"
    ".noprint, sup.reference, .headerlink, .mw-cite-backlink"
)
_COMMENT_LINK = re.compile(r"#(?:cmnt|comment-)\d+")
_FOOTNOTE_LINK = re.compile(r"#(?:ftnt|footnote-|endnote-)\d+")
# Bold that opens a line may be a heading or a term. Elsewhere, asterisks would read as a roleplay's actions.
_BOLD = re.compile(r"(?m)(^(?:- )?\*\*[^*\n]+(?:[:：.]\*\*|\*\*(?=\s*$| *[:：]| [-–—] )))|\*\*([^*\n]+)\*\*")
_CONTENTS_LINK = re.compile(r"#(?:_Toc|__RefHeading)")
_BOLD_CLASS = re.compile(r"\.([\w-]+)\{[^{}]*font-weight: ?(?:700|bold)")


def markdown_of(html: str, notices: NoticeCollector) -> str:
    try:
        page = _tidied(BeautifulSoup(html, "html.parser"), notices)
        converter = MarkdownConverter(
            heading_style="atx", bullets="-", strip=["a", "img", "i", "em"], table_infer_header=True,
            escape_asterisks=False, escape_underscores=False, wrap=True, wrap_width=None,
        )  # fmt: skip
        return _BOLD.sub(r"\1\2", re.sub(r"\*\*( *)\*\*", r"\1", converter.convert_soup(page)))
    except RecursionError:
        raise FormatError("the document is nested too deeply.") from None


def _tidied(page: BeautifulSoup, notices: NoticeCollector) -> BeautifulSoup:
    _mark_bold(page)
    for each in page.select(_AROUND_THE_TEXT):
        each.extract()
    if main := page.select_one("#mw-content-text") or page.select_one("main"):
        if not main.h1 and (title := page.select_one("#firstHeading") or page.h1):
            main.insert(0, title)
        main.extract()
        page.clear()
        page.append(main)
        notices.info("Only the page’s main text was read, without its menus.")
    if page.img:
        notices.info(EMBEDS_LEFT_OUT)
    _drop_contents(page, notices)
    _keep_literal(page)
    for comment in page.find_all(string=lambda text: isinstance(text, Comment)):
        is_for_browsers = re.match(r"\s*(?:\[if |\[endif|(?:Start|End)Fragment|NewPP)", str(comment))
        comment.replace_with("" if is_for_browsers else _private(str(comment)))
    for hidden in page.select("[hidden], .hidden-text, [style*='display:none'], [style*='display: none']"):
        hidden.replace_with(_private(hidden.get_text(" ")))
    _bring_notes_in(page)
    for table in page.find_all("table"):
        if table.find(_HEADINGS):  # it only lays the page out
            for part in (table, *table.find_all(["thead", "tbody", "tr", "td", "th"])):
                part.name = "div"
    for term in page.find_all("dt"):
        term.name = "h6"
    for meaning in page.find_all("dd"):
        meaning.name = "p"
    if titles := page.select("p.title"):
        for heading in page.find_all(_HEADINGS[:-1]):
            heading.name = f"h{int(heading.name[1]) + 1}"
        for title in titles:
            title.name = "h1"
    return page


def _mark_bold(page: BeautifulSoup) -> None:
    """Google Docs makes text bold with a class, and wraps plain text in <b>."""
    classes = set(_BOLD_CLASS.findall("".join(each.get_text() for each in page.find_all("style"))))
    for each in page.find_all(["span", "b"]):
        style = str(each.get("style", "")).replace(" ", "")
        if "font-weight:normal" in style:
            each.name = "span"
        elif classes.intersection(each.get_attribute_list("class")) or re.search("weight:(700|bold)", style):
            each.name = "b"


def _drop_contents(page: BeautifulSoup, notices: NoticeCollector) -> None:
    """A line of a table of contents is a link to a heading, and a page number."""
    for line in page.find_all("p"):
        if links := line.select("a[href^='#']"):
            words, linked = line.get_text().strip(), "".join(each.get_text() for each in links).strip()
            is_listed = _CONTENTS_LINK.match(str(links[0]["href"])) or re.search(r"\s\d+$", words)
            if is_listed and linked and re.fullmatch(r"[\s\d.]*", words.replace(linked, "")):
                line.extract()
                notices.info("The table of contents was left out.")


def _keep_literal(page: BeautifulSoup) -> None:
    """Here a lone “%%” or “<!--” opens no comment, and beside real headings “# of ships” is none."""
    has_headings = bool(page.find(_HEADINGS))
    for node in page.find_all(string=re.compile("%%|<!--|#")):
        text, around = str(node), (node.find_parent(["p", "li", "td", "div"]) or node).get_text()
        if around.count("%%") % 2:
            text = text.replace("%%", f"%{LITERAL}%")
        if "-->" not in around:
            text = text.replace("<!--", f"<{LITERAL}!--")
        if has_headings:
            text = re.sub(r"^(\s*)#(?=#* )", rf"\1{LITERAL}#", text)
        if not isinstance(node, Comment):
            node.replace_with(text)


def _bring_notes_in(page: BeautifulSoup) -> None:
    """Comments and footnotes stand at the end, and belong to the place that links to them."""
    targets = {f"#{each['id']}": each for each in page.select("[id]")}
    for link in page.select("a[href^='#']"):
        address = str(link["href"])
        is_comment = _COMMENT_LINK.fullmatch(address)
        if not (is_comment or _FOOTNOTE_LINK.fullmatch(address)) or address not in targets:
            continue
        note: Tag | None = targets[address]
        if note and note.name == "dt":
            label, note = note, note.find_next_sibling("dd")
            label.extract()
        elif note and note.name == "a":
            note = note.find_parent("div") or note.parent
        if note and not any(each is note for each in link.parents):
            for back in note.select("a[href^='#']"):
                back.extract()
            words = " ".join(note.extract().get_text(" ").split())
            link.replace_with(_private(words) if is_comment else f" ({words})")


def _private(words: str) -> str:
    words = words.replace(LITERAL, "")
    return f"<!--{' '.join(words.split()).replace('-->', '→').replace('<!--', '')}-->"
