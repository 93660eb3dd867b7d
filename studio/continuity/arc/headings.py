"""Finds a summary's five headings, however they were typed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from enum import StrEnum
from itertools import pairwise

from studio.continuity.arc.languages import languages_of


class Section(StrEnum):
    SETTING = "Setting"
    EVENTS = "Plot Events"
    CHARACTERS = "Character State"
    FACTS = "World Facts"
    THREADS = "Open Threads"


# Patterns for a heading in lower case, with its plurals made singular.
_SYNONYMS = {
    Section.SETTING: "(current |story |scene |arc )?(setting|location|place|scene|backdrop)"
    "( (time|place|location|context|detail))*|time (place|setting|location)|where( when)?"
    "|escenario|ambientación|cenário|cadre|schauplatz|ambientazione|место действия|场景|場景|背景|舞台|배경",
    Section.EVENTS: "((key|main|major|important|plot|story) )*(event|plot|timeline|happening)"
    "( (summary|point|beat|development|event|so far|log))?|story( so far| beat)?|what happened"
    "|eventos?( de la trama)?|trama|événement|intrigue|handlung|ereignisse|события|сюжет"
    "|情节|剧情|事件|出来事|사건",
    Section.CHARACTERS: "(current |main )?(character|cast)"
    "( (state|statu|statuse|development|change|update|relationship|condition))*|(state|statu) of character"
    "|current (state|statu)|(estado de los? )?personaje|personnage|personaggi|figuren|charaktere"
    "|персонажи|(角色|人物)(状态|狀態)?|登場人物|인물",
    Section.FACTS: "((new|key|established|important) )?(world ?(building|lore)?|lore|fact)"
    "( (fact|lore|info|information|detail|state|note|rule|established))*|fact about world"
    "|(hecho|dato) del mundo|mundo|monde|welt(fakten)?|(факты о )?мире?|世界(观|觀|観|设定|設定)|세계관",
    Section.THREADS: "((open|unresolved|loose|dangling|ongoing|outstanding|pending|remaining|plot|story) )*"
    "(thread|hook)( (hook|question))?|(open|unresolved|outstanding|unanswered) (question|issue|plot|plotline"
    "|plot point|mysterie|matter)|loose end|unresolved|unfinished business|cliffhanger"
    "|hilo abierto|cabo suelto|question ouverte|offene (fragen|fäden)|открытые вопросы|伏笔|伏線|悬念|복선",
}
# Enough in a line that is set like the other headings. "Open plot threads" is the first that it matches.
_STEMS = {
    Section.THREADS: r"thread|hook|\bopen|unresolved|loose|question|offen|abiert|abert|apert|pendien|pendent"
    "|suspen|sospe|ouvert|suelt|solta|otwart|wątk|открыт|незаверш|нереш|未|线索|線索|伏|悬|미해결|복선|떡밥",
    Section.CHARACTERS: "chara[ck]t|relationship|person|figuren|postac"
    "|персонаж|геро|角色|人物|キャラ|인물|캐릭터",
    Section.FACTS: r"world|\blore|fact\b|welt|wereld|m[ou]nd[eo]|świ[ae]|мир|世界|세계",
    Section.EVENTS: "event|plot|story|timeline|handlung|ereignis|événement|trama|enredo|gebeurteni|fabuł"
    "|wydarzen|событ|сюжет|情节|情節|剧情|劇情|事件|出来事|あらすじ|사건|줄거리",
    Section.SETTING: r"setting|location|place|scene|schauplatz|\bort\b|cadre|décor|lieu|[cs]en[aá]rio|ambient"
    "|lugar|locatie|miejsce|мест|обстановк|сеттинг|场景|場景|背景|设定|設定|舞台|배경",
}
_OPENING = re.compile(
    r"[\W_]*(?:(?:(?:section|part) )?(?:\d{1,2}\W|[ivx]{1,3}[.)]|[a-e][.)]|[一二三四五]、)[\W_]*)?",
    re.IGNORECASE,
)
_CLOSING = re.compile(r"[:：|]|\s[-=]+\s|[–—]|\*+|__|[\]】>]|\.(?:\s|$)|$")
_AFTER = re.compile(r"(?:[\s:：|\]】>=#–—]|-(?=-|\s|$)|(?<=\S)[*_]+|\.(?=[\s*]|$))*")
_ASIDE = re.compile(r"\([^()]*\)")
_FILLERS = ("the", "and", "s")
_MOST_WORDS = 6


@dataclass(frozen=True)
class Heading:
    row: int
    section: Section
    rest: str  # text on the same line
    is_guessed: bool = False  # from its place among the five


@dataclass(frozen=True)
class _Label:
    """The words that a line opens with."""

    row: int
    words: str
    style: str  # the marks before them
    rest: str
    is_sentence: bool

    @property
    def is_list_item(self) -> bool:
        return bool(self.rest) and self.style[:1] in ("-", "•", "+")


_EXACT = {re.sub("s$| ", "", section.lower()): section for section in Section}


def find_headings(lines: Sequence[str]) -> dict[int, Heading]:
    """Finds the headings, by row. “Location: the quay” is one only if nothing better names the setting."""
    labels = [found for row, line in enumerate(lines) if (found := _label(row, line))]
    chosen = {each: _EXACT[name] for each in labels if (name := each.words.replace(" ", "")) in _EXACT}
    named = chosen | {each: like for each in labels if each not in chosen and (like := _synonym(each))}
    styles = Counter(each.style for each in chosen or named if chosen or not each.is_list_item)
    usual = styles.most_common(1)[0][0] if styles else next(iter(named)).style if len(named) > 2 else None
    for each in sorted(named, key=lambda each: (each.style != usual, bool(each.rest))):
        if named[each] not in chosen.values() and (each.style == usual or not each.is_list_item):
            chosen[each] = named[each]
    short = [each for each in labels if not each.is_sentence and len(each.words.split()) <= _MOST_WORDS]
    if usual is None:
        usual = next(
            (style for style, _ in Counter(e.style for e in short if _stems(e)).most_common(1)), None
        )
    chosen = _with_stems(chosen, [each for each in short if each.style == usual])
    found_headings = {each.row: Heading(each.row, section, each.rest) for each, section in chosen.items()}
    if len(set(chosen.values())) == len(Section):
        return found_headings
    return _by_order(found_headings, short, lines) or found_headings


def _with_stems(chosen: dict[_Label, Section], alike: Sequence[_Label]) -> dict[_Label, Section]:
    """“Open door” may be an event. It must surely be a heading, or complete the five in their order."""
    more = dict(chosen)
    is_exact = sum(each.words.replace(" ", "") in _EXACT for each in chosen) > 2
    for each in sorted(alike, key=lambda each: (not _is_sure(each), bool(each.rest), len(_stems(each)))):
        free = [section for section in _stems(each) if section not in more.values()]
        is_doubtful = is_exact and not _is_sure(each) and (each.rest or each.style in ("", "1", "-"))
        if free and each not in more and not is_doubtful:
            more[each] = free[0]
    if [more[each] for each in sorted(more, key=lambda each: each.row)] == list(Section):
        return more
    sure = {each: section for each, section in more.items() if each in chosen or _is_sure(each)}
    return sure if len(sure) > 2 else chosen


def _is_sure(label: _Label) -> bool:
    return label.style.startswith("#") or label.words.replace(" ", "").startswith(tuple(_EXACT))


def _by_order(known: dict[int, Heading], short: Sequence[_Label], lines: Sequence[str]) -> dict[int, Heading]:
    """Five headings of one style, as in a language that is not known here, are the five in order."""
    if len(known) < 2 and "en" in languages_of(" ".join(lines)):
        return {}
    alone = [
        each for each in short if not each.rest and (each.style or lines[each.row].endswith((":", "：")))
    ]
    for style, count in Counter(each.style for each in alone).items():
        rows = [each.row for each in alone if each.style == style]
        if count == len(Section) and style != "-" and all(b - a > 1 for a, b in pairwise(rows)):
            guessed = {
                row: Heading(row, section, "", row not in known)
                for row, section in zip(rows, Section, strict=True)
            }
            if known.items() <= guessed.items():
                return guessed
    return {}


def _synonym(label: _Label) -> Section | None:
    """Finds the section that a synonym or a typing error stands for."""
    for section, pattern in _SYNONYMS.items():
        if re.fullmatch(pattern, label.words):
            return section
    if label.is_sentence or not 5 < len(label.words) < 20:
        return None
    near = get_close_matches(label.words.replace(" ", ""), _EXACT, 1, 0.88)
    return _EXACT[near[0]] if near else None


def _stems(label: _Label) -> list[Section]:
    return [section for section, pattern in _STEMS.items() if re.search(pattern, label.words)]


def _label(row: int, line: str) -> _Label | None:
    opening = _OPENING.match(line)
    start = opening.end() if opening else 0
    closing = _CLOSING.search(line, start)
    end = closing.start() if closing else len(line)
    if end - start > 80 or not (words := _plain(line[start:end])):
        return None
    after = _AFTER.match(line, end)
    rest = line[after.end() if after else end :]
    style = re.sub(
        r"[^-#\[<=•+*1]", "", re.sub(r"[\d一二三四五]+", "1", re.sub(r"^\s*\* ", "-", line[:start]))
    )
    is_aside = _ASIDE.fullmatch(rest.rstrip(":*")) or not any(map(str.isalnum, rest))
    is_sentence = bool(re.search(r"[!?。！？，]|\.$", line[start : end + 1]))
    return _Label(row, words, style, "" if is_aside else rest, is_sentence)


def _plain(text: str) -> str:
    words = re.findall(r"[^\W_]+", _ASIDE.sub("", unicodedata.normalize("NFKC", text).casefold()))
    return " ".join(re.sub(r"(?<!s)s$", "", word) for word in words if word not in _FILLERS)
