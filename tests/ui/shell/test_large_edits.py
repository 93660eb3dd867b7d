"""A large edit shows its progress, and is made whole or not at all."""

import json
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from studio.common.progress import Progress
from studio.lore import fields
from studio.lore.book import Book
from studio.lore.entry import Entry
from studio.project.edit import Edit
from studio.project.project import Project, read_project
from studio.ui.core.session import ViewState
from studio.ui.files.encoding_choice import EncodingDialog
from studio.ui.widgets.choosers import NumberBox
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
    def found():
        shown = (each for each in studio.window.findChildren(WaitingDialog) if each.isVisible())
        return next((each for each in shown if 1000 <= each.bar.value() < each.bar.maximum()), None)

    studio.wait(found)
    return found()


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


def cancel_half_way(studio, go_on):
    studio.dismiss(half_written(studio), "Cancel")
    go_on.set()
    return studio.settle()


def test_a_number_typed_over_mixed_values_stays_cancelled(market, go_on):
    go_on.set()
    market.session.apply(set_field([market.entry("Stall7")], fields.ORDER, 3))
    market.tree.select(market.tree.lore.items_of("market")[0].children)
    before = state(market.settle())
    go_on.clear()
    box = next(box for box in market.page.rules.findChildren(NumberBox) if box.accessibleName() == "Order")
    QTest.keyClicks(box, "77\r")
    assert state(cancel_half_way(market, go_on)) == before
    assert box.text() == ""


def world_info(path, count, encoding="utf-8"):
    text = f"Árvíztűrő tükörfúrógép a {path.stem} malomban."
    entries = {n: {"uid": n, "key": [f"{path.stem}{n}"], "content": f"{text} {n}"} for n in range(count)}
    path.write_bytes(json.dumps({"entries": entries}, ensure_ascii=False).encode(encoding))
    return path


def test_a_cancelled_import_of_several_files_says_which_came_in_and_which_failed(market, go_on, tmp_path):
    (tmp_path / "bad.json").write_text("{oops", encoding="utf-8")
    market.drop(
        world_info(tmp_path / "few.json", 3), tmp_path / "bad.json", world_info(tmp_path / "all.json", MANY)
    )
    market.dismiss(half_written(market), "Cancel")
    go_on.set()
    market.wait(lambda: "The import stopped before all.json." in market.shell.banner.news.text)
    assert "“few”" in market.shell.banner.news.text
    assert any("bad.json" in each.text() for each in market.window.findChildren(QLabel) if each.isVisible())
    assert {"few", "all"} & {book.name for book in market.library.all(Book)} == {"few"}


def test_a_cancelled_change_of_encoding_keeps_the_first_import(market, go_on, tmp_path):
    go_on.set()
    market.drop(world_info(tmp_path / "old.json", MANY, "cp1250"))
    market.wait(lambda: market.shell.banner.news and market.shell.banner.news.offer)
    before = market.settle().library.all(Entry)
    for _ in range(2):  # the offer still works afterwards
        market.shell.banner.news.offer[1]()
        dialog = market.dialog(EncodingDialog)
        dialog.encodings.setCurrentIndex(dialog.encodings.findData("cp1252"))
        market.session.changed.connect(lambda _: go_on.clear(), Qt.ConnectionType.SingleShotConnection)
        dialog.accept()
        market.wait(lambda: not go_on.is_set())
        cancel_half_way(market, go_on)
        market.wait(lambda: market.shell.banner.news.text == "The encoding of old.json was not changed.")
        assert market.settle().library.all(Entry) == read_project(market.project.path).all(Entry) == before
