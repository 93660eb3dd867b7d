"""The edits that answer a problem."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from studio.checks.problem import Fix, Problem, Recording, Revision
from studio.common.english import counted
from studio.lore.record import Record
from studio.project.edit import Edit
from studio.project.library import Library
from studio.project.records import Silence
from studio.workflows.problems.checking import silences
from studio.workflows.simulate.simulation import profiles
from studio.workflows.story.ledger.slips import record_all, still_applies


def choices(problems: Sequence[Problem]) -> dict[str, list[Fix]]:
    """Returns, by label, each way to fix the problems, with the fix of each problem that has that way."""
    if len(problems) == 1:
        return {each.label: [each] for each in problems[0].fixes}
    by_kind: defaultdict[str, list[Fix]] = defaultdict(list)
    for problem in problems:
        first_of_kind: dict[str, Fix] = {}
        for each in problem.fixes:
            first_of_kind.setdefault(each.kind, each)
        for kind, each in first_of_kind.items():
            by_kind[kind].append(each)
    return {f"{kind} ({len(found):,})": found for kind, found in by_kind.items()}


def safe_fixes(problems: Iterable[Problem]) -> list[Fix]:
    return [each.fixes[0] for each in problems if each.fixes and each.fixes[0].is_safe]


def fix(library: Library, wanted: Sequence[Fix]) -> tuple[Edit, int]:
    """Also counts the fixes that it left out whole, since one of their fields has changed meanwhile."""
    defaults: dict[str, Record] = {each.id: each for each in profiles(library)}  # one may not be stored yet
    changed: dict[str, Record] = {}
    labels, removed, recordings = [], list[Record](), defaultdict[str, list[Recording]](list)
    for each in wanted:
        ids = [revision.record_id for revision in each.revisions]
        records = [changed.get(key) or library.record(key) or defaults.get(key) for key in ids]
        revised = list(map(_revised, records, each.revisions))
        doomed, recording = list(map(library.record, each.removals)), each.recording
        if all(revised) and all(doomed) and (not recording or still_applies(library, recording)):
            removed += filter(None, doomed)
            if recording:
                recordings[recording.story_id].append(recording)
            changed.update((record.id, record) for record in revised if record)
            labels.append(each.label)
    label = f"fix “{labels[0]}”" if len(labels) == 1 else f"fix {counted(len(labels), 'problem')}"
    recorded = [record for each in recordings.values() for record in record_all(library, each).put]
    return Edit(label, [*recorded, *changed.values()], removed), len(wanted) - len(labels)


def _revised(record: Any, revision: Revision) -> Record | None:
    if record is None:
        return None
    part = revision.part
    held = getattr(record, part) if part else {name: getattr(record, name) for name in revision.values}
    if any(held.get(name) not in (was, revision.values[name]) for name, was in revision.was.items()):
        return None
    revised: Record = replace(record, **({part: {**held, **revision.values}} if part else revision.values))
    return revised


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
