"""The edits that answer a problem."""

from collections.abc import Sequence
from dataclasses import replace

from studio.checks.problem import Problem
from studio.common.english import counted
from studio.lore.entry import Entry
from studio.project.edit import Edit
from studio.project.library import Library
from studio.project.records import Silence
from studio.workflows.problems.checking import silences


def fix(library: Library, problems: Sequence[Problem]) -> Edit:
    """Leaves out a fix whose fields were edited after it was worked out."""
    changed: dict[str, Entry] = {}
    labels = []
    for problem in problems:
        entry = changed.get(problem.subject.record_id) or library.find(Entry, problem.subject.record_id)
        if (
            entry
            and problem.fix
            and all(entry.values.get(name) == was for name, was in problem.fix.was.items())
        ):
            changed[entry.id] = replace(entry, values={**entry.values, **problem.fix.values})
            labels.append(problem.fix.label)
    label = f"fix “{labels[0]}”" if len(labels) == 1 else f"fix {counted(len(labels), 'problem')}"
    return Edit(label, list(changed.values()))


def silence(library: Library, problems: Sequence[Problem]) -> Edit:
    wanted = sorted(_subjects(problems) - silences(library))
    records = [Silence(entry_id=subject_id, rule=rule) for subject_id, rule in wanted]
    return Edit(f"silence {counted(len(records), 'problem')}", records)


def restore(library: Library, problems: Sequence[Problem]) -> Edit:
    wanted = _subjects(problems)
    records = [each for each in library.all(Silence) if (each.entry_id, each.rule) in wanted]
    return Edit(f"restore {counted(len(records), 'silenced problem')}", remove=records)


def _subjects(problems: Sequence[Problem]) -> set[tuple[str, str]]:
    return {(problem.subject.record_id, problem.rule.name) for problem in problems}
