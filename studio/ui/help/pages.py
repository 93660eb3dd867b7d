"""The manual's pages, read from their Markdown and cut into sections for searching."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from studio.common.locations import manual_folder

_FOR_DEVELOPERS = ("architecture", "contributing", "performance")
# Any other page comes after these, by name.
_FIRST = (
    "tour", "writing", "notes", "cards", "exporting", "problems", "history", "simulator", "reports",
    "tuner", "travel", "map", "sillytavern-link", "sillytavern", "terva", "risuai", "agnai", "continuity",
    "ledger", "memories", "minds", "arcs", "model",
)  # fmt: skip


@dataclass
class Section:
    page: str
    anchor: str
    title: str
    text: str = ""


@dataclass
class Page:
    name: str  # of its file
    html: str = ""
    sections: list[Section] = field(default_factory=list)
    pictures: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        return self.sections[0].title


def read_pages() -> dict[str, Page]:
    paths = [path for path in manual_folder().glob("*.md") if path.stem not in _FOR_DEVELOPERS]
    paths.sort(key=lambda path: ((*_FIRST, path.stem).index(path.stem), path.stem))
    names = {path.name for path in paths}
    return {path.name: _read(path, names) for path in paths}


def search(pages: dict[str, Page], query: str) -> list[Section]:
    """Returns the sections that have every word, first those with the words in their title."""
    words = query.casefold().split()

    def rank(section: Section) -> tuple[int, int]:
        title, text = section.title.casefold(), section.text.casefold()
        return -sum(word in title for word in words), -text.count(" ".join(words))

    sections = (section for page in pages.values() for section in page.sections)
    found = (
        each for each in sections if all(map(f"{each.title} {each.text}".casefold().__contains__, words))
    )
    return sorted(found, key=rank)


def _read(path: Path, names: set[str]) -> Page:
    parser, page = MarkdownIt("commonmark", {"html": False}).enable("table"), Page(path.name)
    tokens = parser.parse(path.read_text(encoding="utf-8"))
    for before, token in pairwise(tokens):
        parts = token.children or []
        text = "".join(each.content or " " * (each.type == "softbreak") for each in parts) or token.content
        if before.type == "heading_open":
            anchor = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")  # as GitHub makes them
            before.attrSet("id", anchor)
            page.sections.append(Section(page.name, anchor, text))
        elif text:
            page.sections[-1].text += f"{text}\n"
        page.pictures += [str(each.attrGet("src")) for each in parts if each.type == "image"]
        for link in (each for each in parts if each.type == "link_open"):
            _unlink_if_missing(link, names)
    page.html = parser.renderer.render(tokens, parser.options, {})
    return page


def _unlink_if_missing(link: Token, names: set[str]) -> None:
    target = str(link.attrGet("href")).partition("#")[0]
    if target and target not in names and not target.startswith("https://"):
        link.attrs.clear()
