from dataclasses import replace

from PySide6.QtCore import QPoint

from studio.formats.sillytavern.scan_settings import BUDGET_CAP, BUDGET_PERCENT
from studio.hosts.agnai.settings import LIMIT
from studio.lore import fields
from studio.ui.simulate.budget_dialog import BudgetDialog
from studio.ui.simulate.settings.attributes import FIXED_BUDGET, PROMPT_SIZE
from studio.ui.write.rules_form import RulesForm
from studio.workflows.simulate.profiles import change_profile
from tests.ui.driver import LEFT


def test_the_budget_opens_wherever_it_is_shown(studio):
    studio.simulate("Oda and Pim")
    timeline = studio.simulator.timeline.map.viewport()
    for widget in (studio.status.budget, studio.turn_pane.usage, studio.turn_pane.meter, timeline):
        studio.qtbot.mouseClick(widget, LEFT, pos=QPoint(8, 8))
        studio.dismiss(studio.dialog(BudgetDialog), "Done")


def test_each_number_reaches_the_replay(studio):
    studio.simulate("Oda and Pim").trigger("Budget")
    dialog = studio.dialog(BudgetDialog)
    steps = ((PROMPT_SIZE, 1000, 250), (BUDGET_PERCENT, 10, 100), (BUDGET_CAP, 40, 40), (FIXED_BUDGET, 6, 6))
    for field, value, budget in steps:
        dialog.editors[field].control.setValue(value)
        assert studio.settle().replays.overview.turns[0].budget == budget
        assert dialog.total.text() == studio.status.budget.text() == f"Budget: {budget} tokens"
    assert dialog.effect.text() == "Turns of this chat where it cuts entries: 1 of 1."


def test_tervas_budget_is_the_books(studio):
    studio.simulate("Oda and Pim")
    studio.session.apply(change_profile(replace(studio.session.resolved.profile, host="terva"), "host"))
    studio.trigger("Budget")
    dialog = studio.dialog(BudgetDialog)
    assert (dialog.total.text(), list(dialog.editors)) == ("Budget: no limit", [FIXED_BUDGET])
    dialog.book_form.editors["token_budget"].control.setValue(50)
    assert (dialog.total.text(), studio.settle().replays.overview.turns[0].budget) == (
        "Budget: 50 tokens",
        50,
    )


def test_risuais_budget_is_its_own_setting(studio):
    studio.simulate("Oda and Pim")
    studio.session.apply(change_profile(replace(studio.session.resolved.profile, host="risuai"), "host"))
    studio.trigger("Budget")
    dialog = studio.dialog(BudgetDialog)
    next(iter(dialog.editors.values())).control.setValue(50)
    assert (dialog.total.text(), studio.settle().replays.overview.turns[0].budget) == (
        "Budget: 50 tokens",
        50,
    )
    assert "percentage" not in dialog.reason.text()


def test_agnais_budget_is_a_setting_of_the_profile(studio):
    studio.simulate("Oda and Pim")
    studio.session.apply(change_profile(replace(studio.session.resolved.profile, host="agnai"), "host"))
    studio.trigger("Budget")
    dialog = studio.dialog(BudgetDialog)
    assert (dialog.total.text(), list(dialog.editors)) == ("Budget: 500 tokens", [LIMIT, FIXED_BUDGET])
    dialog.editors[LIMIT].control.setValue(50)
    assert studio.settle().replays.overview.turns[0].budget == 50


def test_a_budget_of_0_is_a_limit_where_it_cuts_everything(studio):
    studio.simulate("Oda and Pim")
    profile = replace(studio.session.resolved.profile, host="risuai", budget=0)
    studio.session.apply(change_profile(profile, "host"))
    studio.settle().trigger("Budget")
    assert studio.dialog(BudgetDialog).total.text() == studio.status.budget.text() == "Budget: 0 tokens"
    assert studio.turn_pane.usage.text() == "≈0 / 0 tokens"


def test_an_entry_has_a_budget_priority_only_for_a_host_that_reads_one(studio):
    studio.simulate("Oda and Pim")
    studio.session.navigator.to_record.emit("Oda")
    editor = studio.shell.findChild(RulesForm).editors[fields.PRIORITY]
    assert editor.isHidden()
    studio.session.apply(change_profile(replace(studio.session.resolved.profile, host="agnai"), "host"))
    studio.settle().shell.show_workspace("write")
    assert not editor.isHidden()
    editor.edited.emit(7)
    assert studio.settle().entry("Oda").get(fields.PRIORITY) == 7
