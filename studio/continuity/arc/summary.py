"""A summary's text, read as five lists of items."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from studio.continuity.arc.headings import Section, find_headings

_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\u200b\ufeff\u2060\x00-\x08\x0e-\x1b]")
_FENCE = re.compile(r"^[ \t]*```.*", re.MULTILINE)
_THOUGHT = re.compile(r"\s*<(think|thinking|reasoning)>.*?</\1>", re.IGNORECASE | re.DOTALL)
_WRAPPER = re.compile(r"\s*\[Summary:(.*)\]\s*", re.IGNORECASE | re.DOTALL)  # SillyTavern's own
_TAGS = [
    (re.compile(pattern, re.IGNORECASE), markdown)
    for pattern, markdown in (
        (r"<h[1-6]>", "\n## "),
        (r"<li>", "\n- "),
        (r"[<\[](b|strong)[>\]]([^<\[\n]*)[<\[]/\1[>\]]", r"**\2**"),
        (r"</h[1-6]>|</li>|</?(?:p|ul|ol|summary)>|<br ?/?>", "\n"),
        (r"</(?:setting|plot.?events|character.?state|world.?facts|open.?threads)>", "\n"),
    )
]
_NAMES = "|".join(Section)
_RUN_IN = re.compile(
    rf"(?:(?<=[^\W\d][.!?;])|(?<=\S) [|/])[ \t]+(?=(?:\d[.)] )?[*\[]{{0,2}}(?i:{_NAMES})[*\]]{{0,2}}:)"
)
_TABLE_RULE = re.compile(r"\s*\|[\s|:]*-[\s|:-]*")
_SIGN_OFF = re.compile(r"\W*(?:let me know if|would you like me to|i hope this)\b", re.IGNORECASE)


def plain_lines(text: str) -> list[str]:
    """Takes off what a model, a web page or a table has put around the words."""
    text = _FENCE.sub("", _INVISIBLE.sub("", unicodedata.normalize("NFC", text)))
    if thought := _THOUGHT.match(text):
        text = text[thought.end() :]
    if wrapped := _WRAPPER.fullmatch(text):
        text = wrapped[1]
    if text.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            text = "\n".join(_outline(json.loads(text)))
    for tag, markdown in _TAGS:
        text = tag.sub(markdown, text)
    lines = [_tidied(line) for line in _RUN_IN.sub("\n", text).rstrip().splitlines()]
    if len(lines) > 2 and not any(map(str.isalnum, lines[-2])) and _SIGN_OFF.match(lines[-1]):
        lines.pop()
    return list(_without_tables(lines))


def _outline(value: object, depth: int = 0) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inside in value.items():
            yield f"{'#' * (depth + 1)} {name}"
            yield from _outline(inside, depth + 1)
    elif isinstance(value, list):
        for each in value:
            yield from _outline(": ".join(map(str, each.values())) if isinstance(each, dict) else each, depth)
    elif value is not None:
        yield f"- {value}"


def _without_tables(lines: list[str]) -> Iterator[str]:
    """A row becomes “first cell: the others”, and the row of column names goes."""
    for line, below in zip(lines, [*lines[1:], ""], strict=False):
        if not (line.lstrip().startswith("|") and line.endswith("|")):
            yield line
        elif not (_TABLE_RULE.fullmatch(line) or _TABLE_RULE.fullmatch(below)):
            first, *others = [cell.strip() for cell in line.split("|") if cell.strip()] or [""]
            yield f"- {first}: {'; '.join(others)}" if others else f"- {first}"


def _tidied(line: str) -> str:
    line = re.sub(r"^\s*>+ ?", "", line)
    return " " * (len(line) - len(line.lstrip())) + " ".join(line.split())


SHORTEST, LONGEST = 200, 100_000
PROMPT = """\
Pause the story. Summarise the arc that has just ended, in the third person and in the language of the chat. \
Use exactly these five headings, in English, with one short bullet to a line. Name people, places and things \
in full, and invent nothing.

## Setting
Where and when it took place.

## Plot Events
What happened, in order, each as "Short title: one to three sentences". End with the outcome.

## Character State
What now holds for each character, each as "Name: ...": bonds, family, home, possessions, lasting conditions.

## World Facts
What was established about the world.

## Open Threads
What is still unresolved."""

_BULLET = re.compile(r"\s*(?:[-*+–—](?:\s+|$)|[•●◦▪‣·・]\s*|\(?\d{1,3}(?:[.)]\s+|[、．]\s*))")
_SUBHEADING = re.compile(r"#+\s*(.+)|\*\*([^*]+?)\*\*|([^.!?]{1,60})[:：]\**")
_LABELLED = re.compile(r"[^.!?:：,]{1,40}[:：]")
_ENDED = re.compile(r"[.!?…。！？][\"'”’」*)]*$")
_SENTENCE_GAP = re.compile(
    r"(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|Mt|Lt)\.)(?<!\bMrs\.)(?<!\bCapt\.)"
    r"(?:(?<=[.!?])|(?<=[.!?][\"”]))\s+(?![a-z])|(?<=[。！？])(?![」』”])"
)
_RUN_IN_NUMBER = re.compile(r"\s\(?\d{1,2}[.)]\s")
_ANNOUNCING = re.compile(
    r"(?i)(?:[^.]{,60}\bsummary\b[^.:]{,40}:?|\W*arc \d+\b[^.]{,60})$"
)  # “Here is the summary:”
_ROLE, _NAME = r"(?i:\{\{(?:char|user)\}\})", r"[A-ZÀ-ÞА-Я][\w'’-]{1,30}(?: [A-ZÀ-ÞА-Я][\w'’-]{1,30})?"
_SPEAKER = re.compile(
    rf"{_ROLE}(?: ?[(/=] ?| is (?:called|named) |['’]s name is )({_NAME})"
    rf"|\b({_NAME}) ?\((?:{_ROLE}|(?i:char|user|player))\)"
)
_NOTHING = ("", "none", "na", "nothing", "noneyet")
_MOST_EVENTS = 12  # of those cut from running prose


@dataclass(frozen=True)
class Summary:
    sections: Mapping[Section, Sequence[str]]  # every section, perhaps with no items
    digests: tuple[str, ...]  # a summary that shares one is the same, however it is laid out
    warnings: tuple[str, ...]

    @property
    def items(self) -> list[str]:
        return [item for section in Section for item in self.sections[section]]


def essence(text: str) -> str:
    """Returns its letters and digits alone, for comparing."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def sentences(text: str) -> list[str]:
    return [each.strip() for each in _SENTENCE_GAP.split(text) if each.strip()]


def read_summary(text: str) -> Summary:
    lines = plain_lines(text)
    headings = find_headings(lines)
    found = {each.section for each in headings.values()}
    bodies: dict[Section | None, list[str]] = {section: [] for section in (None, *Section)}
    section = None
    for row, line in enumerate(lines):
        if heading := headings.get(row):
            section = heading.section
        bodies[section] += ["", heading.rest] if heading else [line]
    sections = {section: list(_items(bodies[section])) for section in Section}
    opening = list(_items(bodies[None], labelled=not found))
    if found:
        opening = [each for each in opening if not _ANNOUNCING.match(each)]
    is_whole = len(found) == len(Section)
    sections[Section.EVENTS] = _events([*(() if is_whole else opening), *sections[Section.EVENTS]])
    warnings = list(_warnings(text, found, opening if is_whole else ()))
    if guessed := [f"“{lines[row].strip('#*: ')}”" for row, each in headings.items() if each.is_guessed]:
        warnings.append(f"These headings are unknown, so they are read by their order: {', '.join(guessed)}.")
    read = "\n".join(essence("".join(items)) for items in sections.values())
    return Summary(sections, (_digest(essence(text)), _digest(read)), tuple(warnings))


def speakers_in(text: str) -> list[str]:
    """Finds those whom the text marks as chatting: “Oda ({{char}})”, “{{user}} (Pim)”."""
    return [after or before for after, before in _SPEAKER.findall(text.replace("*", ""))]


def _warnings(text: str, found: set[Section], left_out: Sequence[str]) -> Iterator[str]:
    if (length := len(" ".join(text.split()))) < SHORTEST:
        yield f"The summary is short: {length} characters, where {SHORTEST} or more are expected."
    if not found:
        yield "The summary has none of the five sections, so all of it is read as plot events."
    elif missing := [section for section in Section if section not in found]:
        yield f"The summary is missing {len(missing)} of the five sections: {', '.join(missing)}."
    if left_out:
        yield f"The text before the first heading is left out: “{left_out[0][:60]}”."


def _items(lines: Sequence[str], *, labelled: bool = True) -> Iterator[str]:
    """A subheading, such as a character's name, goes before each item under it."""
    label, label_depth, is_used = "", -1, True
    for depth, text in _joined(lines):
        if subheading := _SUBHEADING.fullmatch(text):
            if labelled and not is_used:
                yield label
            label, label_depth, is_used = next(filter(None, subheading.groups())).strip("*:： "), depth, False
        elif essence(text) not in _NOTHING:
            if 0 <= label_depth >= depth or not labelled:
                if labelled and not is_used:
                    yield label
                label = ""
            is_used = True
            yield f"{label}: {text}" if label else text
    if labelled and not is_used:
        yield label


def _joined(lines: Sequence[str]) -> list[tuple[int, str]]:
    """Gives each item its bullet's indent, or -1. Wrapped lines and nested bullets join the item above."""
    items: list[tuple[int, str]] = []
    above = ""
    for line in lines:
        bullet = _BULLET.match(line)
        text = line[bullet.end() if bullet else 0 :].strip()
        if not essence(text):
            above = ""
            continue
        depth = len(line) - len(line.lstrip()) if bullet else -1
        if items and 0 <= items[-1][0] < depth - 1 and not _SUBHEADING.fullmatch(parent := items[-1][1]):
            mark = "" if _ENDED.search(parent) else ";" if ":" in parent else ":"
            items[-1] = (items[-1][0], f"{parent}{mark} {text}")
        elif above and not bullet and _runs_on(above, line, is_in_list=items[-1][0] >= 0):
            items[-1] = (items[-1][0], f"{items[-1][1]} {text}")
        else:
            items.append((depth, text))
        above = text
    return items


def _runs_on(above: str, line: str, *, is_in_list: bool) -> bool:
    text = line.strip()
    if _SUBHEADING.fullmatch(above) or text.startswith(("#", "**")) or _LABELLED.match(text):
        return False
    return is_in_list or (not _ENDED.search(above) and (text[0].islower() or len(above) > 55))


def _events(items: Sequence[str]) -> list[str]:
    """Running prose is cut at its numbers or sentences. A list stays as it is."""
    if len(items) == 1 and len(numbered := _RUN_IN_NUMBER.split(items[0])) > 2:
        return numbered
    if len(items) > 1:
        return [event for item in items for event in _grouped(sentences(item), 3)]
    told = [sentence for item in items for sentence in sentences(item)]
    return _grouped(told, min(3, 1 + len(told) // _MOST_EVENTS))


def _grouped(told: Sequence[str], size: int) -> list[str]:
    return [" ".join(told[start : start + size]) for start in range(0, len(told), size)]


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).hexdigest()
