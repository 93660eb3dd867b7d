import re

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtWidgets import QFileDialog

from studio.common.locations import manual_folder
from studio.lore.book import Book
from studio.lore.entry import Entry
from studio.project.edit import Edit
from studio.ui.help.manual import ManualWindow
from studio.ui.help.pages import read_pages
from studio.ui.help.shortcuts import ShortcutsDialog
from studio.ui.help.tour import Tour
from studio.ui.help.welcome import Welcome


@pytest.fixture
def first_run(studio):
    studio.window.start()
    return studio.settle()


def test_the_welcome_stays_until_it_is_answered(first_run):
    assert first_run.restart().shell.findChild(Welcome).isVisible()
    first_run.press_button("Close, and look at the sample")
    assert first_run.restart().shell.findChild(Welcome) is None


def test_ones_own_project_has_no_welcome(mill):
    assert mill.shell.findChild(Welcome) is None


def test_start_my_own(first_run, tmp_path):
    first_run.press_button("Start my own")
    first_run.pick_file(tmp_path / "mine.lore")
    first_run.wait(lambda: first_run.window.windowTitle().startswith("mine"))
    assert not first_run.library.all(Book)


def test_files_and_sillytavern_do_not_go_into_the_sample(first_run):
    first_run.trigger("Import…", first_run.shell.findChild(Welcome).imports)
    first_run.dialog(QFileDialog).reject()
    assert first_run.project.path.stem == "Untitled"


def test_connect_sillytavern(first_run):
    first_run.press_button("Connect SillyTavern")
    dialog = first_run.dialog()
    assert "SillyTavern" in dialog.windowTitle() and first_run.project.path.stem == "Untitled"
    dialog.reject()


@pytest.mark.parametrize("is_emptied", [False, True])
def test_the_tour_frames_a_part_at_each_step(first_run, is_emptied):
    if is_emptied:
        first_run.session.apply(Edit.deleting("all", first_run.library.all(Entry)))
    first_run.press_button("Take the tour")
    tour, visited = first_run.shell.findChild(Tour), set()
    for _ in tour.steps:
        first_run.settle()
        centre = lambda: tour.target.mapTo(first_run.shell, tour.target.rect().center())  # noqa: E731
        first_run.wait(
            lambda at=centre: tour.spotlight.isVisible() and tour.spotlight.geometry().contains(at())
        )
        visited.add(first_run.shell.workspace_name)
        first_run.click(tour.next)
    assert visited == {"write", "simulate", "map", "problems"}
    assert not (tour.isVisible() or tour.spotlight.isVisible())


def test_every_link_and_picture_of_the_manual_leads_somewhere():
    pages = read_pages()
    assert "tour.md" in pages and "contributing.md" not in pages
    for page in pages.values():
        assert all((manual_folder() / each).is_file() for each in page.pictures)
        for name, anchor in re.findall(r'<a href="(?!https:)([^"#]*)#?([^"]*)"', page.html):
            anchors = ["", *(each.anchor for each in pages[name or page.name].sections)]
            assert anchor in anchors, f"{page.name} links to {name}#{anchor}"


def test_the_manual_is_searched_and_its_links_are_followed(studio):
    studio.press(Qt.Key.Key_F1)
    manual = studio.dialog(ManualWindow)
    manual.page.anchorClicked.emit(QUrl("formats.md#spreadsheets"))
    assert manual.page_name == "formats.md" and manual.page.verticalScrollBar().value() > 0
    studio.click(manual.back)
    assert manual.page_name == "tour.md"
    manual.search.setText("private notes")
    assert manual.page_name == "exporting.md" and manual.page.extraSelections()
    manual.search.setText("zzzz")
    assert manual.nothing.isVisible()


def test_the_shortcuts_come_from_the_menus(mill):
    mill.trigger("Keyboard shortcuts")
    dialog = mill.dialog(ShortcutsDialog)
    dialog.search.setText("publish")
    found = dialog.list.topLevelItem(0).child(0)
    assert (dialog.list.topLevelItemCount(), found.text(0), found.text(1)) == (1, "Publish", "Ctrl+E")
