"""What history costs, and how long comparing takes, in a book of 10,000 entries. Processor time."""

import gc
import random
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from studio.lore import fields
from studio.lore.entry import Entry
from studio.lore.record import new_id
from studio.project.edit import Edit
from studio.project.history.entry_versions import read_versions
from studio.project.history.recorder import HistoryRecorder
from studio.project.project import Project
from studio.workflows.merge.book_diff import compare
from studio.workflows.merge.merging import merge
from tests.benchmark.measuring import milliseconds, report, scenario
from tests.benchmark.stage import write_scenario_project


def _seconds(work, *arguments):
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def _bytes_kept(project):
    size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    return project.connection.execute(size).fetchall()[0][0]


def _share(project, what, edit):
    """Only the time spent on history, of an edit and of its undo."""
    samples, size = [], _bytes_kept(project)

    def timed(note):
        return lambda *arguments, **named: samples.append(_seconds(lambda: note(*arguments, **named)))

    with patch.multiple(
        HistoryRecorder,
        note_edit=timed(HistoryRecorder.note_edit),
        note_undo=timed(HistoryRecorder.note_undo),
    ):
        for _ in range(3):
            project.apply(edit)
            project.undo()
    grown = (_bytes_kept(project) - size) / 3e6
    report(what, f"{milliseconds(samples[::2])}; undo {milliseconds(samples[1::2])}; {grown:.1f} MB for both")


def _write_for_a_year(project, entries):
    dice, size = random.Random(0), _bytes_kept(project)
    for _ in range(365 * 100):
        entry = project.library.get(Entry, dice.choice(entries[:2000]).id)
        text = f"{entry.get(fields.CONTENT)} {dice.choice(entries).get(fields.CONTENT)[:60]}"
        project.apply(Edit("change text", [entry.with_value(fields.CONTENT, text)]))
    report(
        "A year of 100 new sentences a day, with their versions",
        f"{(_bytes_kept(project) - size) / 1e6:.0f} MB",
    )
    report(
        "Reading one entry's versions then",
        milliseconds([_seconds(read_versions, project.path, e) for e in entries[:7]]),
    )


def _merge(project):
    (mine,) = project.library.lorebooks()
    entries = [
        replace(each, id=new_id(), uid=len(mine.entries) - row) for row, each in enumerate(mine.entries)
    ]
    for row in range(0, len(entries), 5):
        changed = {"title": "", "keys": ["other"], "content": f"{entries[row].get(fields.CONTENT)} More."}
        entries[row] = replace(entries[row], values={**entries[row].values, **changed})
    theirs = replace(mine, entries=tuple(entries))
    report(
        "Comparing: all renumbered, a fifth renamed and reworded",
        milliseconds([_seconds(compare, mine, theirs)]),
    )
    both = compare(mine, theirs)
    right = sum(both.paired.get(new.id) is old for old, new in zip(mine.entries, entries, strict=True))
    report("Entries paired rightly", f"{right:,} of {len(entries):,}")
    report("Planning the merge", milliseconds([_seconds(merge, project.library, both, both.differences, "")]))


def history_and_merging():
    gc.disable()  # as in the window
    with tempfile.TemporaryDirectory() as folder:
        write_scenario_project(path := Path(folder) / "large.lore", scenario("10000x2000 estimate"))
        with Project(path) as project:
            entries = project.library.all(Entry)
            _share(
                project,
                "History's share: order of all",
                Edit("", [e.with_value(fields.ORDER, -1) for e in entries]),
            )
            reworded = [e.with_value(fields.CONTENT, e.get(fields.CONTENT).upper()) for e in entries]
            _share(project, "History's share: text of all", Edit("", reworded))
            _share(project, "History's share: deleting all", Edit("", remove=entries))
            _merge(project)
            _write_for_a_year(project, entries)
