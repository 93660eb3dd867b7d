"""Problems as they are listed: less the silenced ones, and with one line for one cause."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from studio.checks.problem import Problem, Severity


class Line(NamedTuple):
    problems: Sequence[Problem]  # of one rule and container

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
    by_entry: Mapping[str, Sequence[Problem]] = field(default_factory=dict)  # and by any other part's id

    @property
    def counts(self) -> Counter[Severity]:
        return Counter(line.first.rule.severity for line in self.lines)


def gather(problems: Iterable[Problem], silences: Collection[tuple[str, str]]) -> Findings:
    """A silence is the id of a subject and the name of a rule."""
    listed: list[Problem] = []
    silenced: list[Problem] = []
    for problem in sorted(problems, key=lambda each: -each.rule.severity):
        (silenced if (problem.subject.record_id, problem.rule.name) in silences else listed).append(problem)
    by_entry = defaultdict(list)
    for problem in listed:
        if problem.subject.record_id != problem.subject.container_id:
            by_entry[problem.subject.record_id].append(problem)
    return Findings(_fold(listed), _fold(silenced), dict(by_entry))


def _fold(problems: Sequence[Problem]) -> list[Line]:
    alike: defaultdict[object, list[Problem]] = defaultdict(list)
    for number, each in enumerate(problems):
        alike[(each.rule, each.subject.container_id, each.cause) if each.cause else number].append(each)
    lines = []
    for group in alike.values():
        is_one_line = len(group) > group[0].rule.most_listed
        lines += [Line(group)] if is_one_line else [Line([each]) for each in group]
    return lines
