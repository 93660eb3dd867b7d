"""Finds a document's headings and `Name: text` lines, also where they were only typed to look like it."""

import re
from typing import NamedTuple

from studio.formats.notes import names
from studio.formats.notes.marks import seen, unseen
from studio.formats.notes.markup import Heading, headings_in

BOLD_LEVEL = 7
_BOLD = re.compile(r"(\*\*|__)((?:(?!\1).){1,80})\1:?")
_DECORATED = re.compile(r"(={2,6}|-{2,6}) ?([^=-].{0,80}?) ?\1|\[([^\[\]]{1,60})\]")
_NAME_FIELD = re.compile(r"(?i)\**(?:name|title)\**[:：]\** *(\S.{0,59})")
_SHORT = re.compile(r"(?![-*+•>|\"“\ufdd0])[^:：|\t]{0,59}[^\s:：|.,;!?…。！？\"”*][:：]?")
_TERM = re.compile(
    r"(?:[-*+•] +|\d+[.)] +)?(?:(?P<mark>\*\*|__)(?P<bold>[^*]{1,60}?)"
    r"(?:[:：.](?P=mark)|(?P=mark) *(?:[:：]|[-–—] ))"
    r"|(?P<name>[^\W_][^:：.!?|]{0,59}?(?:\. [^:：.!?|]{1,30}?)??)(?: ?: |：| [-–—] |:\t))\s*(?P<text>\S.*)"
)
_TABLE_RULE = re.compile(r"\|?(?: *:?-+:? *\|)+(?: *:?-+:? *)?")
_MOST_WORDS = 7


class Term(NamedTuple):
    name: str
    lines: list[str]


def find_headings(lines: list[str]) -> list[Heading]:
    marked, shown = headings_in(lines), [seen(line) for line in lines]
    taken = {at for each in marked for at in range(each.start, each.end)}
    free = [(at, line) for at, line in enumerate(shown) if line and at not in taken]
    typed = [
        Heading(at, at + 1, BOLD_LEVEL, bold[2])
        for at, line in free
        if (bold := _BOLD.fullmatch(line)) and not bold[2].endswith((".", "!", "?")) and ": " not in bold[2]
    ]
    if len(marked) <= 1:
        typed += [
            Heading(at, at + 1, len(found[1] or "--"), found[2] or found[3])
            for at, line in free
            if (found := _DECORATED.fullmatch(line))
        ]
        if len(typed) <= 1:  # forms, one after another
            named = ((at, _NAME_FIELD.fullmatch(line)) for at, line in free)
            typed += [Heading(at, at + 1, BOLD_LEVEL, found[1]) for at, found in named if found]
        if len(typed) <= 1:
            short = _short_lines(shown, taken | {each.start for each in typed})
            # Under a real heading, one short line is more likely a motto or a caption.
            typed += short if len(short) > 1 or not marked else []
    return _with_text_below(sorted([*marked, *typed]), set(typed), shown)


def _short_lines(shown: list[str], taken: set[int]) -> list[Heading]:
    """In plain text, a heading is a short line that opens a paragraph and is no sentence."""

    def is_short(line: str) -> bool:
        is_brief = len(line.split()) <= _MOST_WORDS and not line[:1].islower()
        return is_brief and bool(_SHORT.fullmatch(line)) and names.is_name(line) and " - " not in line[4:]

    def opens(at: int) -> bool:
        if at == 0 or not shown[at - 1] or at - 1 in taken:
            return True
        is_above_prose = at + 1 < len(shown) and shown[at + 1].endswith((".", "。"))
        return is_above_prose and (shown[at - 1].endswith((".", "。")) or (at == 1 and is_short(shown[0])))

    starts = [at for at, line in enumerate(shown) if at not in taken and is_short(line) and opens(at)]
    found = []
    for at, end in zip(starts, [*starts[1:], len(shown)], strict=False):
        is_group = not any(shown[at + 1 : end])
        level = 2 if is_group and at == starts[0] else 3 if is_group or shown[at].isupper() else 4
        found.append(Heading(at, at + 1, level, shown[at].rstrip(":：")))
    return found


def _with_text_below(headings: list[Heading], typed: set[Heading], shown: list[str]) -> list[Heading]:
    """A line that only looks like a heading, and has nothing under it, is text."""
    kept: list[Heading] = []
    for each in reversed(headings):
        end = kept[-1].start if kept else len(shown)
        if each in typed and not any(shown[each.end : end]):
            if kept and each.level == kept[-1].level == BOLD_LEVEL:
                each = each._replace(level=BOLD_LEVEL - 1)
            elif not kept or each.level >= kept[-1].level:
                continue
        kept.append(each)
    return kept[::-1]


def find_terms(lines: list[str]) -> tuple[list[str], list[Term]]:
    """Returns the lines before the first term, and the terms. A table's rows count too."""
    lead: list[str] = []
    terms: list[Term] = []
    header: list[str] | None = None
    rest = lead  # takes the lines that start no term
    for at, line in enumerate(lines):
        shown = seen(line)
        cells = [cell.strip() for cell in shown.removeprefix("|").removesuffix("|").split("|")]
        if "|" not in shown:
            rest = lead if header else rest  # text below a table is not its last row's
            header = None
        elif at + 1 < len(lines) and _TABLE_RULE.fullmatch(seen(lines[at + 1])) and len(cells) > 1:
            header = cells
            if len(cells) > 2 or not cells[1].endswith("."):
                continue
        if header and _TABLE_RULE.fullmatch(shown):
            continue
        if header and cells[0] and any(cells[1:]):
            labels = [f"{each}: " * bool(each and len(header) > 2) for each in header] + [""] * len(cells)
            texts = [label + cell for label, cell in zip(labels[1:], cells[1:], strict=False) if cell]
            terms.append(Term(cells[0], [*texts, unseen(line)]))
        elif (found := _TERM.fullmatch(shown)) and not line.startswith(("  ", "\t")) and _is_term(found):
            terms.append(Term(found["bold"] or found["name"], [found["text"] + unseen(line)]))
            rest = terms[-1].lines
        else:
            rest.append(line)
    return lead, terms


def _is_term(found: re.Match[str]) -> bool:
    name = found["bold"] or found["name"]
    return len(name.split()) <= _MOST_WORDS and names.is_name(name)


def is_glossary(lines: list[str]) -> bool:
    """Most of its lines start with a name, each name comes once, and they are not the fields of a form."""
    called = [names.plain(term.name).casefold() for term in find_terms(lines)[1]]
    filled = sum(bool(seen(line)) for line in lines)
    are_fields = sum(map(names.is_aspect, called)) * 3 >= len(called)
    return len(called) >= max(2, filled / 3) and len(set(called)) >= 0.8 * len(called) and not are_fields
