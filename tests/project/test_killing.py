"""A process that edits, imports, exports and backs up without a pause is killed at random moments."""

import itertools
import json
import multiprocessing
import os
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

from studio.lore import fields
from studio.lore.book import Book
from studio.lore.entry import Entry
from studio.project.project import Project, read_project
from studio.project.records import FileLink
from studio.project.safety import backups, integrity
from studio.workflows.files import exporting, importing
from studio.workflows.tree import books
from studio.workflows.write.writing import set_field
from tests.support.paths import ROOT
from tests.support.world import entry, write_world_info

CAN_FORK = hasattr(os, "fork")
KILLS = 200 if CAN_FORK else 30  # without fork, each process takes seconds to start
ENTRIES = 30
PHASES = OPENING, EDITING, IMPORTING, EXPORTING, BACKING_UP, CLOSING = range(6)
PHASE, SAVED, EXPORTED = range(3)  # what the victim reports, in shared memory


def text_of(number):
    return f"{number} " + "flour " * 100


def the_number_in(texts):
    """Every edit gives all entries the same text, so a mixture would be half an edit."""
    assert len(texts) == ENTRIES and len(set(texts)) == 1
    number = int(texts[0].split()[0])
    assert texts[0] == text_of(number)
    return number


def saved_number(library):
    for book in library.all(Book):
        assert len(library.lorebook(book.id).entries) == ENTRIES
    return the_number_in([each.get(fields.CONTENT) for each in library.inside(Entry, "mill")])


def one_round(folder, state, reached):
    reached(OPENING)
    with Project(folder / "mill.lore") as project:
        library, number = project.library, state[SAVED] + 1
        reached(EDITING)
        project.apply(set_field(library.inside(Entry, "mill"), fields.CONTENT, text_of(number)))
        state[SAVED] = number
        for book in library.all(Book)[1:]:
            project.apply(books.delete_book(library, book.id))
        project.delete_for_good(project.deleted())
        reached(IMPORTING)
        project.apply(importing.plan_import(library, importing.read_for_import(folder / "in.json")).edit)
        reached(EXPORTING)
        plan = exporting.plan_export(library, "mill", None, "world-info", folder / "out" / "mill.json")
        link, _ = plan.write(plan.render())
        state[EXPORTED] = number
        project.apply(exporting.remember_export(library, link))
        reached(BACKING_UP)
        backups.back_up(project.path, datetime(2031, 1, 1) + timedelta(seconds=number))
        reached(CLOSING)


def victim(folder, state, target, ready):
    def reached(phase):
        state[PHASE] = phase
        if phase == target:
            ready.send(None)

    while True:
        one_round(folder, state, reached)


def prepare(folder, state):
    """Also warms this process up. Returns how long each phase takes on this machine."""
    (folder / "out").mkdir()
    write_world_info(folder / "in.json", *({"key": [f"k{n}"], "content": text_of(n)} for n in range(ENTRIES)))
    entries = [entry(f"E{n}", n, content=text_of(0)) for n in range(ENTRIES)]
    Project.create(folder / "mill.lore", [Book(id="mill", name="Mill"), *entries]).close()
    one_round(folder, state, lambda _: None)
    marks = []
    one_round(folder, state, lambda _: marks.append(time.perf_counter()))
    return [end - start for start, end in itertools.pairwise([*marks, time.perf_counter()])]


def check_the_remains(folder, state):
    """On a copy, so that the next victim too starts from what the kill left."""
    scene = folder / "scene"
    scene.mkdir()
    for path in folder.glob("mill.lore*"):
        if path.is_file():
            shutil.copy(path, scene)
    with Project(scene / "mill.lore") as project:
        integrity.check_file(project.path)
        number = saved_number(project.library)
    shutil.rmtree(scene)
    assert number in (state[SAVED], state[SAVED] + 1)
    rows = json.loads((folder / "out" / "mill.json").read_bytes())["entries"].values()
    exported = the_number_in([row["content"] for row in rows])
    assert exported in (state[EXPORTED], number)
    state[SAVED], state[EXPORTED] = number, exported
    integrity.check_file(backups.list_backups(folder / "mill.lore")[0].path)


def kill_many(folder):
    context = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
    state, chance, struck = context.RawArray("i", 3), random.Random(8), Counter()
    seconds = prepare(folder, state)
    for _ in range(KILLS):
        target = chance.choice([*PHASES, EDITING, IMPORTING, EXPORTING])
        listening, ready = context.Pipe(duplex=False)
        process = context.Process(target=victim, args=(folder, state, target, ready), daemon=True)
        process.start()
        assert listening.poll(60)
        time.sleep(chance.random() * seconds[target])
        assert process.is_alive()
        process.kill()
        process.join()
        struck[state[PHASE]] += 1
        check_the_remains(folder, state)
    assert all(struck[phase] for phase in (EDITING, IMPORTING, EXPORTING)), struck
    print(sorted(struck.items()))


def test_kills_leave_everything_whole(tmp_path, monkeypatch):
    # In a process of its own, since one that has run Qt's threads is not safe to fork.
    command = [sys.executable, "-m", "tests.project.test_killing", tmp_path]
    subprocess.run(command, check=True, cwd=ROOT)

    path = tmp_path / "mill.lore"
    Project(path).close()
    monkeypatch.setattr(backups, "ABANDONED_AFTER_SECONDS", -1)
    backups.clear_temp_files(path, read_project(path).all(FileLink))
    kept = {each.path for each in backups.list_backups(path)}
    left = {each.name for each in tmp_path.rglob("*") if each.is_file() and each not in kept}
    assert left == {"mill.lore", "in.json", "mill.json"}
    assert all(saved_number(read_project(each)) for each in kept)


if __name__ == "__main__":
    kill_many(Path(sys.argv[1]))
