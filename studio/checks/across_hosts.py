"""Makes one list of what several hosts' checks have found."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence

from studio.checks.problem import Problem
from studio.common.english import listed
from studio.engine.host import Host

_QUOTED = re.compile("“[^”]*”")


def merged(by_host: Mapping[Host, Sequence[Problem]]) -> list[Problem]:
    """Lists once what every host has, in the words of the first. Any other problem names its hosts."""
    found: defaultdict[Hashable, dict[Host, list[Problem]]] = defaultdict(dict)
    for host, own in by_host.items():
        for problem in own:
            found[_identity(problem)].setdefault(host, []).append(problem)
    problems: list[Problem] = []
    for alike in found.values():
        problems += next(iter(alike.values())) if len(alike) == len(by_host) else _by_wording(alike)
    return problems


def without_fixes_to(record_id: str, problems: Iterable[Problem]) -> list[Problem]:
    return [
        each._replace(
            fixes=tuple(fix for fix in each.fixes if all(one.record_id != record_id for one in fix.revisions))
        )
        for each in problems
    ]


def _identity(problem: Problem) -> Hashable:
    """Hosts word one fault differently, but each begins with the same key or entry."""
    first = _QUOTED.search(problem.message)
    return problem.rule, problem.subject, first and first[0]


def _by_wording(alike: Mapping[Host, Sequence[Problem]]) -> list[Problem]:
    """Hosts share a line only if it is true of each, which one with a host's own budget is not."""
    worded: dict[object, tuple[Problem, list[Host]]] = {}
    for host, problems in alike.items():
        for each in problems:
            worded.setdefault((each.message.replace(host.label, ""), each.related), (each, []))[1].append(
                host
            )
    return [_naming(problem, list(dict.fromkeys(hosts))) for problem, hosts in worded.values()]


def _naming(problem: Problem, hosts: Sequence[Host]) -> Problem:
    labels, message = [host.label for host in hosts], problem.message
    if not all(label in _QUOTED.sub("", message) for label in labels):
        message = f"In {listed(labels, most=len(labels))}: {message}"
    cause = problem.cause and f"{problem.cause} in {labels}"
    return problem._replace(message=message, cause=cause, hosts=tuple(host.name for host in hosts))
