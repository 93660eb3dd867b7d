"""Finds a summary's five headings, however they were typed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum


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
_OPENING = re.compile(
    r"[\W_]*(?:(?:(?:section|part) )?(?:\d{1,2}\W|[ivx]{1,3}[.)]|[a-e][.)]|[一二三四五]、)[\W_]*)?",
    re.IGNORECASE,
)
_CLOSING = re.compile(r"[:：|]|\s[-=]+\s|[–—]|\*+|__|[\]】>]|\.(?:\s|$)|$")
_AFTER = re.compile(r"(?:[\s:：|\]】>=#–—]|-(?=-|\s|$)|(?<=\S)[*_]+|\.(?=[\s*]|$))*")
_ASIDE = re.compile(r"\([^()]*\)")
_FILLERS = ("the", "and", "s")


@dataclass(frozen=True)
class Heading:
    row: int
    section: Section
    is_exact: bool
    style: str  # the marks before its words
    rest: str  # text on the same line


def find_headings(lines: Sequence[str]) -> dict[int, Heading]:
    """By row. “Location: the quay” is a heading only where nothing better names the setting."""
    candidates = [found for row, line in enumerate(lines) if (found := _heading(row, line))]
    chosen = [each for each in candidates if each.is_exact]
    styles = Counter(each.style for each in chosen or candidates if chosen or not _is_list_item(each))
    usual = styles.most_common(1)[0][0] if styles else candidates[0].style if len(candidates) > 2 else ""
    for each in sorted(candidates, key=lambda each: (each.style != usual, bool(each.rest))):
        is_taken = any(other.section is each.section for other in chosen)
        if not is_taken and (each.style == usual or not _is_list_item(each)):
            chosen.append(each)
    return {each.row: each for each in chosen}


def _is_list_item(heading: Heading) -> bool:
    return bool(heading.rest) and heading.style[:1] in ("-", "•", "+")


def _heading(row: int, line: str) -> Heading | None:
    opening = _OPENING.match(line)
    start = opening.end() if opening else 0
    closing = _CLOSING.search(line, start)
    end = closing.start() if closing else len(line)
    if end - start > 80:
        return None
    words = _plain(line[start:end])
    for section, pattern in _SYNONYMS.items():
        is_exact = words.replace(" ", "") == _plain(section).replace(" ", "")
        if is_exact or re.fullmatch(pattern, words):
            after = _AFTER.match(line, end)
            rest = line[after.end() if after else end :]
            style = re.sub(r"[^-#\[<=•+*]", "", re.sub(r"^\s*\* ", "-", line[:start]))
            is_aside = _ASIDE.fullmatch(rest.rstrip(":*")) or not any(map(str.isalnum, rest))
            return Heading(row, section, is_exact, style, "" if is_aside else rest)
    return None


def _plain(text: str) -> str:
    words = re.findall(r"[^\W_]+", _ASIDE.sub("", unicodedata.normalize("NFKC", text).casefold()))
    return " ".join(re.sub(r"(?<!s)s$", "", word) for word in words if word not in _FILLERS)
