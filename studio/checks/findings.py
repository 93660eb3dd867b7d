"""Problems as they are listed: less the silenced ones, and with one line for one cause."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from studio.checks.problem import Problem, Severity
from studio.checks.rules import RULES


class Line(NamedTuple):
    problems: Sequence[Problem]  # of one rule and book

    @property
    def first(self) -> Problem:
        return self.problems[0]

    @property
    def message(self) -> str:
        more = len(self.problems) - 1
        return self.first.message + (f" There are {more:,} more like it in this book." if more else "")


@dataclass(frozen=True)
class Findings:
    lines: Sequence[Line] = ()  # the gravest first
    silenced: Sequence[Line] = ()
    by_entry: Mapping[str, Sequence[Problem]] = field(default_factory=dict)

    @property
    def counts(self) -> Counter[Severity]:
        return Counter(line.first.severity for line in self.lines)


def gather(problems: Iterable[Problem], silences: Collection[tuple[str, str]]) -> Findings:
    """A silence is the id of an entry or a book, and a rule."""
    heard: list[Problem] = []
    silenced: list[Problem] = []
    for problem in sorted(problems, key=lambda each: -each.severity):
        (silenced if (problem.subject_id, problem.rule) in silences else heard).append(problem)
    by_entry = defaultdict(list)
    for problem in heard:
        if problem.entry_id:
            by_entry[problem.entry_id].append(problem)
    return Findings(_fold(heard), _fold(silenced), dict(by_entry))


def _fold(problems: Sequence[Problem]) -> list[Line]:
    alike: defaultdict[object, list[Problem]] = defaultdict(list)
    for number, each in enumerate(problems):
        alike[(each.rule, each.book_id, each.cause) if each.cause else number].append(each)
    lines = []
    for group in alike.values():
        is_one_line = len(group) > RULES[group[0].rule].most_listed
        lines += [Line(group)] if is_one_line else [Line([each]) for each in group]
    return lines
