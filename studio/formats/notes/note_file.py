"""One Markdown file of a folder, as one note."""

import re

from studio.formats.notes import names
from studio.formats.notes.marks import seen, unseen
from studio.formats.notes.markup import Markup, without_links
from studio.formats.notes.note import Note
from studio.formats.notes.properties import values_of

_ALIASES = ("aliases", "alias")
_SUMMARIES = ("description", "summary")
_FOR_THE_APPLICATION = re.compile(r"(?i)cssclass(?:es)?|obsidian\w+|kanban-plugin|banner.*|icon|sticker")
_TOP_HEADING = re.compile(r"(?m)^# +(.+?)[ #]*$|^(.+)\n={3,} *$")
_FOLDER_NOTE = re.compile(r"(?i)readme|index|home|about|overview|intro(?:duction)?")
_INLINE_ALIASES = re.compile(r"(?mi)^[ >*-]*alias(?:es)?\**::(.+)")
_YEAR = re.compile(r"[1-9]\d{2,3}")
_FIRST_HEADING = re.compile(r"(?m)^#{1,6} +(.+?)[ #]*$")


class Properties:
    """What a note's front matter means for its entry."""

    def __init__(self, yaml: dict[str, str]) -> None:
        self._yaml = {name.lower(): value for name, value in yaml.items()}
        self.title = names.plain(_words(" ".join(values_of(self._yaml.get("title", "")))))
        self.name = names.plain(_words(" ".join(values_of(self._yaml.get("name", ""))[:1])))
        lists = (values_of(self._yaml.get(name, ""), is_list=True) for name in _ALIASES)
        self.aliases = [_words(alias) for each in lists for alias in each]
        others = (
            f"{name}:{value.rstrip()}".removeprefix("#:")
            for name, value in yaml.items()
            if value.strip(" \n[]\"'") and not _FOR_THE_APPLICATION.fullmatch(name)
            if name.lower() not in ("title", *_ALIASES)
        )
        self.private = (text,) if (text := "\n".join(others)) else ()

    def texts(self) -> dict[str, str]:
        return {name: ", ".join(values_of(value)) for name, value in self._yaml.items()}

    @property
    def summary(self) -> str:
        return " ".join(text for name in _SUMMARIES for text in values_of(self._yaml.get(name, "")))


def read_note(path: str, yaml: dict[str, str], body: str, book_name: str) -> tuple[Note, Markup]:
    """The markup tells what was left out."""
    *folders, stem = map(names.file_name, path.rpartition(".")[0].split("/"))
    properties, name = Properties(yaml), names.plain(stem)
    known = properties.texts() | {"file.name": name} if re.search(r"this\.|VIEW\[|INPUT\[", body) else None
    markup = Markup(re.sub(r"\{\{title\}\}|<% *tp\.file\.title *%>", lambda _: name, body), known)
    text, heading = markup.text, ""
    if (top := _TOP_HEADING.search(text)) and not seen(text[: top.start()]).strip("-\n "):
        words = names.plain(markup.finish(top[1] or top[2]).text)
        is_own_name = words.casefold() in (name.casefold(), properties.title.casefold())
        is_section = names.is_aspect(words) or _TOP_HEADING.search(text, top.end())
        if is_own_name or (not is_section and names.keys_from([words])):
            heading, text = words, text[: top.start()] + unseen(top[0]) + text[top.end() :]
    spelled = names.spaced(name)
    own = [heading, spelled] if _letters(heading) == _letters(name) else [spelled, heading]
    called = (properties.title, *own, properties.name * (":" not in properties.name))
    titles = [each for each in called if names.is_name(each) and not names.is_part(each)]
    shown = name if not titles and names.is_part(name) and not _FOLDER_NOTE.fullmatch(name) else ""
    if not titles and names.is_part(name):
        titles = [names.plain(folders[-1] if folders else "" if shown else book_name)]
    elif not titles and not names.keys_from([name]) and (first := _FIRST_HEADING.search(text)):
        titles = [names.plain(markup.finish(first[1]).text)]
    forms = [form for each in titles for form in names.forms_of(each)]
    is_said = "_" not in name and not _FOLDER_NOTE.fullmatch(name)
    inline = [alias for line in _INLINE_ALIASES.findall(body) for alias in values_of(line, is_list=True)]
    inline = [alias for alias in map(_words, inline) if alias in text]  # and not in a comment or in code
    keys = names.keys_from([*forms, *[name] * is_said, *properties.aliases, *inline])
    keys = keys or ((name,) if _YEAR.fullmatch(name) else ())
    title = next((each for each in (shown, *titles, *keys) if names.is_name(each)), stem)
    cleaned = markup.finish(text)
    if not cleaned.text and properties.summary:
        summary = Markup(properties.summary)
        cleaned = cleaned._replace(text=summary.finish(summary.text).text)
    private = (*cleaned.comments, *properties.private)
    return Note(path, tuple(folders), title, keys, cleaned.text, private), markup


def _words(value: str) -> str:
    return seen(without_links(re.sub(r"%%.*?%%|<!--.*?-->", "", value)))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()
