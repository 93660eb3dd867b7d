"""The ledger of a long story, in the real window."""

import asyncio
import random
import time

from PySide6.QtWidgets import QApplication

from studio.continuity.records import Category, Entity, Scene, StateChange, Story, Verb
from studio.project.edit import Edit
from studio.ui.story.ledger.view import LedgerView
from tests.benchmark.measuring import RUNS, milliseconds, report
from tests.benchmark.stage import run_in_window, settled, until

SCENES, ENTITIES, CHANGES = 500, 300, 20_000
WORDS = ("brass", "salt", "lantern", "harbour", "torn", "map", "cellar", "wary", "oath", "reef", "coat")


def long_story():
    draw, story = random.Random(1), Story(name="Long")
    scenes = [Scene(story_id=story.id, name=f"Scene {at}", place=at, text="Words.") for at in range(SCENES)]
    entities = [Entity(story_id=story.id, name=f"Person {at}") for at in range(ENTITIES)]
    changes = [
        StateChange(
            story_id=story.id,
            scene_id=scenes[at * SCENES // CHANGES].id,
            place=at,
            entity_id=draw.choice(entities).id,
            category=draw.choice(list(Category)),
            verb=draw.choice([Verb.SET, Verb.ADD, Verb.ADD, Verb.REMOVE]),
            value=" ".join(draw.sample(WORDS, draw.randint(1, 3))),
        )
        for at in range(CHANGES)
    ]
    return [story, *scenes, *entities, *changes]


def _until_painted(work, *arguments):
    """Seconds on the clock, and of processor time, which other programs do not add to."""
    started, used = time.perf_counter(), time.thread_time()
    work(*arguments)
    QApplication.sendPostedEvents()
    return time.perf_counter() - started, time.thread_time() - used


def _figures(samples):
    waited, used = zip(*samples, strict=True)
    return f"{milliseconds(waited)}; processor time {milliseconds(used)}"


def sliding():
    async def measure(window, path):
        window.start([path])
        shell, records, draw = window.shell, long_story(), random.Random(2)
        await shell.session.apply(Edit("", records))
        shell.session.navigator.to_record.emit(records[-1].id)
        await settled(shell)
        await until(lambda: shell.engine.problems.is_current)
        view, slider = shell.workspaces["story"].view(LedgerView), shell.workspaces["story"].bar.slider
        for what, words in (("Moving the slider", ""), ("The same, filtered by a word", "harbour")):
            view.filter.setText(words)
            moves = []
            for number in draw.sample(range(100, SCENES), 60):
                await asyncio.sleep(0.02)
                moves.append(_until_painted(slider.setValue, number))
            report(f"{what}: 500 scenes, 300 entities, 20,000 changes", _figures(moves))
        view.filter.clear()
        cell = (shell.workspaces["story"].focus.scene, records[1 + SCENES], Category.LOCATION)
        edits = [_until_painted(view.grid.edited.emit, *cell, [f"room {at}"]) for at in range(RUNS)]
        report("Editing a cell of that ledger", _figures(edits))

    run_in_window("1000x200 estimate", measure)
