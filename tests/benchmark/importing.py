"""Bringing in a large vault."""

import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from studio.project.project import Project, write_project
from studio.workflows.files.importing import plan_import, read_for_import
from studio.workflows.files.notes_import import Recipe
from tests.benchmark.limits import TEXT
from tests.benchmark.measuring import report

WORDS = TEXT.split()


def _note(number, chance):
    def paragraph():
        return f"{' '.join(chance.choices(WORDS, k=70))} [[Place {chance.randrange(2000)}|a place]].\n\n"

    return (
        f'---\naliases:\n  - "Port {number}"\n  - Quay {number}\ntags: [place, coast]\n---\n'
        f"# Place {number}\n"
        f"![[map.png]]\n{paragraph()}%% a private plan %%\n## History\n{paragraph()}"
        f"> [!note] Tides\n> {paragraph()}"
        f"## People\n```dataview\nLIST FROM #person\n```\n## Trade\n{paragraph()}"
    )


def _into_a_project(vault, path):
    write_project(path, [])
    project = Project(path)
    start = time.perf_counter()
    file, count = read_for_import(vault), Recipe().count
    assert sum(count(each.values["content"]) > 0 for each in file.contents.lorebooks[0].entries) == 2000
    project.apply(plan_import(project.library, file).edit)
    seconds = time.perf_counter() - start
    project.close()
    return seconds


def _converted(vault, path):
    start = time.perf_counter()
    command = [sys.executable, "-m", "studio", "convert", vault, path, "--to", "world-info"]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def two_thousand_notes():
    with tempfile.TemporaryDirectory() as scratch:
        vault, chance = Path(scratch, "vault"), random.Random(0)
        for number in range(2000):
            file = vault / f"Region {number % 40}" / f"Place {number}.md"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(_note(number, chance), encoding="utf-8")
        for what, measure in (("read, counted and saved", _into_a_project), ("`convert`", _converted)):
            times = [measure(vault, Path(scratch, f"{measure.__name__}{run}")) for run in range(3)]
            report(f"2,000 notes, {what}", f"{statistics.median(times):.1f} s ({max(times):.1f})")
