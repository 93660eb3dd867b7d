"""A large edit shows its progress, and is made whole or not at all."""

import threading

import pytest
from PySide6.QtCore import Qt

from studio.common.progress import Progress
from studio.lore import fields
from studio.lore.book import Book
from studio.lore.entry import Entry
from studio.project.edit import Edit
from studio.project.project import Project, read_project
from studio.ui.core.session import ViewState
from studio.ui.widgets.waiting import WaitingDialog
from studio.workflows.write.writing import set_field
from tests.support.world import entry, mill_records

MANY = 2100


@pytest.fixture
def market(studio):
    stalls = (entry(f"Stall{n}", n, book="market") for n in range(MANY))
    studio.open([*mill_records(), Book(id="market", name="Market"), *stalls]).click_row("Mill")
    studio.session.navigator.to_record.emit("market")
    return studio.settle()


@pytest.fixture
def go_on(market, monkeypatch):
    """While this event is clear, a write stands still after its first thousand rows."""
    event, step = threading.Event(), Progress.step

    def slow_step(progress, sentence, done=0, total=0):
        step(progress, sentence, done, total)
        if done >= 1000:
            assert event.wait(30)

    monkeypatch.setattr(Progress, "step", slow_step)
    yield event
    event.set()


def state(studio):
    steps, stored = studio.project.undo_stack, read_project(studio.project.path)
    assert sorted(map(repr, stored.all(Entry))) == sorted(map(repr, studio.library.all(Entry)))
    return studio.library.all(Entry), list(steps.done), list(steps.undone), studio.project.deleted()


def half_written(studio):
    dialog = studio.dialog(WaitingDialog)
    studio.wait(lambda: 1000 <= dialog.bar.value() < dialog.bar.maximum())
    return dialog


def reorder(studio, order=7):
    return set_field(studio.library.inside(Entry, "market"), fields.ORDER, order)


def test_an_edit_its_undo_and_its_redo_can_each_be_cancelled_whole(market, go_on):
    for command, doing, left in (
        ("Delete", "Saving", 5),
        ("Undo", "Undoing", MANY + 5),
        ("Redo", "Redoing", 5),
    ):
        before = state(market)
        go_on.clear()
        market.trigger(command)
        dialog = half_written(market)
        assert dialog.isModal()
        assert dialog.status.text() == f"{doing} {MANY + 1:,} changes…"
        market.dismiss(dialog, "Cancel")
        go_on.set()
        assert state(market.settle()) == before
        assert market.shell.banner.news.text == "Cancelled. Nothing was changed."

        market.trigger(command)
        assert len(state(market.settle())[0]) == left


def test_edits_that_come_meanwhile_wait_and_overwrite_nothing(market, go_on):
    session, seen, view = market.session, [], ViewState("test", 0)
    session.apply(reorder(market)).then(lambda change: seen.append(len(change.pairs)))
    half_written(market)
    apart = session.apply(set_field([market.entry("Weir")], fields.CONTENT, "Wet."))
    clashing = session.apply(set_field([market.entry("Stall7")], fields.CONTENT, "Planned too early."))
    session.remember(view, 5)
    assert not session.undo()
    assert (seen, market.entry("Weir").get(fields.CONTENT) == "Wet.") == ([], False)
    go_on.set()
    assert len(state(market.settle())[1]) == 2
    assert (seen, bool(apart), bool(clashing), session.recall(view)) == ([MANY], True, False, 5)
    assert market.entry("Stall7").get(fields.ORDER) == 7
    assert "could not be made" in market.shell.banner.news.text


def test_a_caller_that_tests_the_result_finds_the_edit_made(market):
    assert market.session.apply(reorder(market))
    assert market.entry("Stall7").get(fields.ORDER) == 7
    assert len(state(market.settle())[1]) == 1


def test_a_small_edit_is_made_at_once(market):
    market.session.apply(Edit("", remove=[market.entry("Weir")]))
    assert market.library.record("Weir") is None


def test_a_typed_value_is_one_step_although_the_dialog_takes_the_focus(market, go_on):
    market.tree.select(market.tree.lore.items_of("market")[0].children)
    market.settle()
    box = market.page.change_bar.number
    box.setFocus()
    box.selectAll()
    before = market.entry("Stall7").get(fields.ORDER)
    market.type("25")
    market.press(Qt.Key.Key_Return)
    half_written(market)
    go_on.set()
    assert len(state(market.settle())[1]) == 1
    assert market.entry("Stall7").get(fields.ORDER) == before + 25
    assert market.shell.banner.news.text == f"Changed {MANY:,} entries."


def test_closing_the_window_lets_the_edit_finish(market, go_on):
    path = market.project.path
    market.trigger("Delete")
    half_written(market)
    threading.Timer(0.2, go_on.set).start()
    market.window.close()
    with Project(path) as project:
        assert len(project.library.all(Entry)) == 5
        assert [each.size for each in project.deleted()] == [MANY + 1]
