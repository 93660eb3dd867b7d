"""Cuts one document into notes."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from studio.formats.codec import NoticeCollector
from studio.formats.notes import names
from studio.formats.notes.choices import Cut
from studio.formats.notes.marks import seen, unseen
from studio.formats.notes.markup import Markup
from studio.formats.notes.note import EMBEDS_LEFT_OUT, OPEN_COMMENT, Note
from studio.formats.notes.note_file import Properties
from studio.formats.notes.outline import BOLD_LEVEL, Term, find_headings, find_terms, is_glossary
from studio.formats.notes.properties import split_properties

_CONTENTS = re.compile(r"(?i)(?:table of )?contents|inhalt(?:sverzeichnis)?|sommaire|índice|содержание")
_LIST_OF_THINGS = re.compile(
    r"(?i)(?:.* )?(?:glossary|terms|terminology|definitions|dictionary|people|characters|cast|npcs|places"
    r"|locations|factions|items|creatures|gods|deities|ships)"
)
_LISTED_KEYS = re.compile(
    r"(?mi)^(?:[-*] )?\**(?:(?P<keys>keys|key ?words|triggers|trigger words)|alias(?:es)?|also known as|aka)"
    r"\**:\** *(?P<list>[^.!?:()\n]+)$\n*"
)
_NO_KEY = re.compile(r"(?i)n/a|unknown|tbd")
_MOST_KEY_WORDS = 4


@dataclass
class _Section:
    title: str
    level: int = 0
    heading: list[str] = field(default_factory=list)  # its lines
    lines: list[str] = field(default_factory=list)
    children: list["_Section"] = field(default_factory=list)

    @property
    def has_text(self) -> bool:
        return any(seen(line).strip("-*_ ") for line in self.lines)

    def whole(self) -> list[str]:
        return [*self.heading, *self.lines, *(line for each in self.children for line in each.whole())]


def cut_document(text: str, stem: str, cut: Cut, notices: NoticeCollector) -> tuple[list[Note], str]:
    """Also returns the private notes that belong to no entry."""
    yaml, body = split_properties(text)
    properties, markup = Properties(yaml), Markup(body)
    if markup.had_embeds:
        notices.info(EMBEDS_LEFT_OUT)
    if markup.has_open_comment:
        notices.info(OPEN_COMMENT)
    name = properties.title if names.is_name(properties.title) else names.plain(names.file_name(stem))
    cutter = _Cutter(markup, names.spaced(name) or stem, cut, notices)
    return [_with_listed_keys(each) for each in cutter.notes(properties)], "\n\n".join(cutter.book_notes)


class _Cutter:
    def __init__(self, markup: Markup, name: str, cut: Cut, notices: NoticeCollector) -> None:
        self._markup, self._cut, self._notices = markup, cut, notices
        lines = markup.text.split("\n")
        headings = [] if cut is Cut.NONE else find_headings(lines)
        self._root = root = _Section(name, lines=lines[: headings[0].start] if headings else lines)
        self.book_notes: list[str] = []
        self._uses: Counter[str] = Counter()
        path = [root]
        for each, end in zip(headings, [*(each.start for each in headings[1:]), len(lines)], strict=False):
            title = names.plain(markup.finish(each.title).text) or each.title
            section = _Section(title, each.level, lines[each.start : each.end], lines[each.end : end])
            while path[-1].level >= each.level:
                path.pop()
            path[-1].children.append(section)
            path.append(section)
            self._uses[title.casefold()] += 1
        if len(root.children) == 1 and not root.has_text:  # the document's own title
            top = root.children[0]
            self._root = replace(top, lines=[*root.lines, *map(unseen, top.heading), *top.lines], heading=[])

    def notes(self, properties: Properties) -> Iterator[Note]:
        return self._notes(self._root, (), self._root.title, properties)

    def _notes(
        self, section: _Section, path: tuple[str, ...], owner: str, properties: Properties | None = None
    ) -> Iterator[Note]:
        """`path` ends with the section's own title, and `owner` is the nearest real name above it."""
        title, lines, apart = section.title, [*map(unseen, section.heading), *section.lines], []
        for child in section.children:
            if self._stands_apart(child, section, len(path)):
                apart.append(child)
            else:
                lines += child.whole()
        terms: list[Term] = []
        if self._cut is Cut.LINES or (self._cut is Cut.AUTO and self._holds_terms(section, lines)):
            lines, terms = find_terms(lines)
        cleaned = self._markup.finish("\n".join(lines))
        private = (*cleaned.comments, *(properties.private if properties else ()))
        if (
            len(path) == 1
            and _CONTENTS.fullmatch(title)
            and not re.search(r"(?m)[^\d.\n]{2}\.$", cleaned.text)
        ):
            self._notices.info("The table of contents was left out.")
            self.book_notes += private
        elif cleaned.text or (private and not (apart or terms)):
            keys = _keys(title, owner) + names.keys_from(properties.aliases if properties else ())
            folders = path if apart or terms else path[:-1]
            yield Note("/".join(path) or "/", folders, title, names.keys_from(keys), cleaned.text, private)
        elif private:
            self.book_notes += private
        elif path and not (apart or terms):
            self._notices.info("Headings with no text were left out.", title)
        owner = owner if names.is_aspect(title) or not names.is_name(title) else title
        for term in terms:
            name, cleaned = self._markup.finish(term.name).text, self._markup.finish("\n".join(term.lines))
            name = names.plain(name) or name
            yield Note("/".join((*path, name)), path, name, _keys(name, owner), *cleaned)
        for child in apart:
            yield from self._notes(child, (*path, child.title), owner)

    def _stands_apart(self, section: _Section, parent: _Section, depth: int) -> bool:
        if self._cut.isdigit():
            return depth < int(self._cut)
        if self._cut is not Cut.AUTO or depth == 0:
            return True
        # “Appearance” under each of several people belongs to that person.
        if self._uses[section.title.casefold()] > 1 and not _LIST_OF_THINGS.fullmatch(section.title):
            return False
        if section.level == BOLD_LEVEL:
            return not (parent.has_text or any(names.is_aspect(each.title) for each in parent.children))
        is_all_aspects = all(names.is_aspect(each.title) for each in parent.children)
        return not (names.is_aspect(section.title) and (parent.has_text or is_all_aspects))

    def _holds_terms(self, section: _Section, lines: list[str]) -> bool:
        is_alone = section is self._root and not section.children
        return (is_alone or bool(_LIST_OF_THINGS.fullmatch(section.title))) and is_glossary(lines)


def _keys(title: str, owner: str) -> tuple[str, ...]:
    own = () if names.is_part(title) else names.keys_from(names.forms_of(title))
    return names.keys_from([*own, *names.forms_of(owner)]) if names.is_aspect(title) or not own else own


def _with_listed_keys(note: Note) -> Note:
    """A line of aliases or of keywords gives keys. Only the aliases are of use to a model too."""
    keys = list(note.keys)

    def take(line: re.Match[str]) -> str:
        listed = [names.plain(each).strip('"“”') for each in re.split("[,;、，]", line["list"])]
        if any(len(each.split()) > _MOST_KEY_WORDS or _NO_KEY.fullmatch(each) for each in listed):
            return line[0]
        keys.extend(listed)
        return "" if line["keys"] and all(names.keys_from([each]) for each in listed) else line[0]

    text = _LISTED_KEYS.sub(take, note.text).rstrip()
    return replace(note, keys=names.keys_from(keys), text=text or note.text)
