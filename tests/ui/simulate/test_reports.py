from dataclasses import replace

from PySide6.QtCore import QPoint, Qt

from studio.lore.profile import Profile
from studio.project.edit import Edit
from studio.project.records import Snapshot
from studio.ui.simulate.budget_dialog import BudgetDialog
from studio.ui.simulate.profile_dialog import ProfileDialog
from studio.ui.simulate.settings.attributes import FIXED_BUDGET
from studio.ui.widgets.dialogs import Dialog
from studio.workflows.simulate.jobs import KEPT_SIDES
from tests.support.jobs import KeptNames
from tests.support.world import entry
from tests.ui.driver import LEFT

TIGHT = Profile(id="tight", name="Tight", tokenizer="estimate", budget=6)


def open_view(studio, name):
    workspace = studio.simulator
    view = getattr(workspace, f"{name}_view")
    studio.trigger("Simulate")
    workspace.show_view(name)
    studio.settle()
    return view


def cells(table, *headings):
    model = table.model()
    sections = [[each.heading for each in model.columns].index(heading) for heading in headings]
    return [tuple(model.index(row, at).data() for at in sections) for row in range(model.rowCount())]


def click_tab(studio, tabs, text):
    tab = next(at for at in range(tabs.count()) if tabs.tabText(at).startswith(text))
    studio.qtbot.mouseClick(tabs, LEFT, pos=tabs.tabRect(tab).center())


def click_cell(studio, table, row):
    table.setFocus()
    studio.qtbot.mouseClick(
        table.viewport(), LEFT, pos=table.visualRect(table.model().index(row, 0)).center()
    )


def name_it(studio, name):
    dialog = studio.dialog(Dialog)
    studio.wait(dialog.focusWidget)
    studio.qtbot.keyClicks(dialog.focusWidget(), name)
    studio.dismiss(dialog, "OK")
    studio.settle()


def reasons(view):
    return [each.text() for each in view.differences.reasons.sentences]


def test_the_report_finds_what_is_cut_and_the_budget_that_mends_it(studio, tmp_path):
    studio.simulate("Oda", "Yes", "Oda and Pim", extra=[TIGHT])
    assert studio.simulator.report_view.reporter.report is None  # not while it is out of sight
    view = open_view(studio, "report")
    assert (view.tokens.value.text(), view.overflows.value.text()) == ("≈6", "1 of 2")
    assert cells(view.table, "Entry", "Fired", "Tokens")[0] == ("Oda", "2", "≈6")
    assert not view.try_seeds.isVisible()
    studio.qtbot.mouseClick(view.table.horizontalHeader().viewport(), LEFT, pos=QPoint(30, 8))
    assert cells(view.table, "Entry") == [("Market",), ("Oda",), ("Pim",), ("Weir",), ("Wheel",)]

    click_tab(studio, view.filters, "Sometimes cut")
    assert cells(view.table, "Entry", "Cut", "Pushed out by") == [("Pim", "1", "Oda")]
    studio.replays.go_to(0)
    click_cell(studio, view.table, 0)
    assert "Oda (1 turn)" in view.card.facts.text()
    studio.press(Qt.Key.Key_Return)
    assert studio.settle().verdicts()["Pim"][0] == "CUT"

    open_view(studio, "report")
    assert view.budget.value.text() == "≈8"
    studio.press_button("Use this budget")
    assert studio.settle().library.get(Profile, "tight").budget == 8
    assert (view.overflows.value.text(), view.none_found.title.text()) == (
        "0 of 2",
        "The budget cuts nothing",
    )
    assert not view.use_budget.isVisible()

    for action, name, expected in (
        ("As CSV", "r.csv", '"Pim","Mill"'),
        ("As a web", "r.html", "<td>Pim</td>"),
    ):
        studio.trigger(action, view.export.menu())
        studio.pick_file(tmp_path / name)
        studio.settle()
        assert expected in (tmp_path / name).read_text(encoding="utf-8")

    click_tab(studio, view.filters, "Keys that never match")
    assert cells(view.table, "Entry", "Keys that never match")[0] == ("Market", "“market”")
    click_cell(studio, view.table, 0)
    studio.press(Qt.Key.Key_Return)
    assert studio.page.isVisible()
    assert studio.selected() == ["Market"]


def test_seeds_are_tried_on_request_and_give_way(studio):
    coin = entry("Coin", 9, constant=True, use_probability=True, probability=50)
    view = open_view(studio.simulate(*"abcdefg", extra=[coin]), "report")
    reporter = view.reporter

    def at_third_seed(act):
        def watch():
            if reporter.rates and reporter.rates.seeds == 3:
                reporter.progressed.disconnect(watch)
                act()

        reporter.progressed.connect(watch)
        studio.press_button("Try 100 seeds")
        studio.settle()

    at_third_seed(lambda: studio.press_button("Stop"))
    assert view.seeds_tried.text() == "Rates over 3 seeds"
    at_third_seed(lambda: studio.trigger("Write"))
    assert reporter.rates.seeds == 3
    open_view(studio, "report")
    assert view.seeds_tried.text() == "Rates over 100 seeds"
    rate = dict(cells(view.table, "Entry", "Over many seeds"))["Coin"]
    assert rate.startswith("(0–4 turns)")
    assert 40 < int(rate[-3:-1]) < 60

    session = studio.session
    session.apply(Edit("edit", [replace(coin, values={**coin.values, "probability": 10})]))
    assert studio.settle().simulator.report_view.reporter.report.rates is None
    at_third_seed(lambda: session.apply(Edit("edit", remove=[coin])))
    assert (reporter.report.rates, view.progress.isVisible(), view.try_seeds.isVisible()) == (
        None,
        False,
        False,
    )

    session.choose(chat_id=None)
    studio.settle().press_button("Go to the chat")
    assert studio.message_box.hasFocus()


def kept_in_worker(studio):
    task = studio.shell.session.tasks.start(studio.shell.engine.background.run(KeptNames()))
    studio.settle()
    return task.result()


def test_a_book_is_compared_with_its_snapshot(studio):
    view = open_view(
        studio.simulate("The wheel", "Yes", "Oda", extra=[replace(TIGHT, budget=None)]), "compare"
    )
    assert view.invitation.isVisible()
    studio.trigger("Mill", view.bar.snapshot_menu)
    name_it(studio, "<b>Draft")
    assert view.no_difference.isVisible()

    weir = studio.entry("Weir")
    studio.session.apply(Edit("edit", [entry("Pim", 2, folder="Family", keys=["oda"])], [weir]))
    studio.settle()
    differences = view.differences
    assert cells(differences.by_turn, "Turn", "Gained", "Lost", "Tokens") == [
        ("1", "", "Weir", "−8"),
        ("2", "Pim", "", "+3"),
    ]
    assert view.tokens.value.text() == "≈21 → ≈16"
    assert "Through Wheel" in reasons(view)[0]
    assert "none of the books" in reasons(view)[1]
    click_tab(studio, differences.grouping, "By entry")
    click_cell(studio, differences.by_entry, 1)
    studio.settle()
    assert cells(differences.cases, "Turn", "Change") == [("Turn 2", "Gained")]
    assert [each.split(".")[0] for each in reasons(view)] == ["Silent", "Fired, 3 tokens"]
    assert KEPT_SIDES in kept_in_worker(studio)
    studio.press_button("Go to the turn")
    assert studio.settle().verdicts()["Pim"][0] == "FIRED"
    assert KEPT_SIDES not in kept_in_worker(studio)  # freed, once out of sight

    view = open_view(studio.restart(), "compare")
    assert len(cells(view.differences.by_turn, "Turn")) == 2
    studio.trigger("Mill", studio.setup_bar.books.menu())
    studio.settle().press_button("Use the book in this replay")
    studio.settle().trigger("Rename", view.bar.actions_menu)
    name_it(studio, "First")
    assert view.bar.chooser.currentText() == "Snapshot: First · Mill"
    studio.trigger("Delete the snapshot", view.bar.actions_menu)
    assert (studio.library.all(Snapshot), view.invitation.isVisible()) == ([], True)
    studio.press_button("Undo")
    assert studio.settle().simulator.compare_view.differences.isVisible()


def test_profiles_and_hosts_are_compared_and_no_tokenizer_is_replaced(studio):
    remote = Profile(id="remote", name="Remote", tokenizer="o200k_base")
    view = open_view(studio.simulate("Oda and Pim go to the markets", extra=[TIGHT, remote]), "compare")
    studio.press_button("Try other settings…")
    dialog = studio.dialog(ProfileDialog)
    studio.click(dialog.budget)
    budget = studio.dialog(BudgetDialog)
    budget.editors[FIXED_BUDGET].control.setValue(100)
    studio.press_button("Done", budget)
    studio.dismiss(dialog, "Done")
    studio.settle()
    assert cells(view.differences.cases, "Entry", "Change") == [("Pim", "Gained")]
    assert reasons(view)[0].startswith("Cut: 2 tokens over")
    assert view.overflows.value.text() == "1 → 0"

    studio.choose(view.bar.chooser, "Host: terva")
    studio.settle()
    assert cells(view.differences.cases, "Entry", "Change") == [("Market", "Lost")]
    assert "whole words" in reasons(view)[1]
    assert "terva’s estimate" in view.differences.note.text()

    studio.choose(view.bar.chooser, "Profile: Remote")
    studio.settle()
    assert view.hindrance.title.text() == "The tokenizer o200k_base is not downloaded"
    studio.press_button("Download it")
    studio.settle()
    assert view.hindrance.isVisible()
    assert "offline" in view.hindrance.advice.text().lower()

    studio.choose(view.bar.chooser, "Profile: Tight")
    studio.trigger("Swap", view.bar.actions_menu)
    assert studio.settle().session.resolved.profile == TIGHT
    assert cells(view.differences.cases, "Entry", "Change") == [("Pim", "Lost")]
