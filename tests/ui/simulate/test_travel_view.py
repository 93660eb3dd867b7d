from dataclasses import replace

import pytest

from studio.lore import fields
from studio.lore.card import Card
from studio.lore.chat import Chat
from studio.lore.profile import Profile
from studio.project.edit import Edit
from studio.project.records import Claim, Expectation
from studio.ui.files.export_dialog import ExportDialog
from studio.ui.files.forecasts import ForecastLine
from studio.workflows.travel.published import published_hosts
from studio.workflows.write.writing import set_field
from tests.support.world import entry, write_card

PROFILE = Profile(id="plain", tokenizer="estimate")
LORE = [
    PROFILE,
    entry("<b>Light</b>", 10, keys=["маяк"]),
    entry("Elmo", 11, keys=["St. Elmo"]),
    entry("Stall", 12, book="town", keys=["ларёк"]),
]
CHAT = ("Hello.", "Welcome.", "The маяк of St. Elmo, the ларёк and Oda", "Yes.", "So.")


@pytest.fixture
def coast(studio):
    return studio.simulate(*CHAT, extra=LORE)


def travel(studio):
    view = studio.simulator.travel_view
    studio.wait(lambda: view.isVisible() and view.job.is_current)
    return view


def listed(view):
    return [(each.title, each.host) for each in view.table.rows.items]


def pick(studio, view, title):
    view.table.selectRow([each.title for each in view.table.rows.items].index(title))
    studio.wait(lambda: view.detail.job.is_current)
    return view.detail


def export(studio, destination):
    studio.trigger("Write")
    studio.click_row("Mill")
    studio.trigger("Export…")
    dialog = studio.dialog(ExportDialog)
    studio.choose(dialog.destination, destination)
    studio.wait(lambda: "trying" not in dialog.forecast_line.text.text())
    return dialog


def test_lists_the_books_differences_apart_and_leads_to_the_turn_and_the_entry(coast):
    coast.trigger("Does it travel?")
    view = travel(coast)
    assert listed(view) == [("<b>Light</b>", "agnai"), ("Elmo", "agnai"), ("Stall", "agnai")]
    reasons = pick(coast, view, "<b>Light</b>").reasons
    assert [each.text() for each in reasons.names] == ["SillyTavern", "Agnai"]
    assert "Agnai does not find “маяк”" in reasons.sentences[1].text()
    assert view.detail.advice.text().startswith("No fix")
    view.kinds.setCurrentIndex(1)
    coast.choose(view.host_filter, "Agnai")
    assert listed(view) == [("Oda", "agnai")]
    coast.press_button("Go to the turn")
    assert (coast.settle().replays.turn, coast.turn_pane.entry_id) == (2, "Oda")
    coast.trigger("Does it travel?")
    travel(coast)
    coast.press_button("Edit", view)
    assert coast.write.isVisible() and coast.selected() == ["Oda"]


def test_a_fix_ends_the_difference_and_can_be_undone(coast):
    coast.trigger("Does it travel?")
    view = travel(coast)
    coast.press_button("Use “Elmo”", pick(coast, view, "Elmo"))
    assert coast.entry("Elmo").get(fields.KEYS) == ["Elmo"]
    assert ("Elmo", "agnai") not in listed(travel(coast))
    coast.session.undo()
    assert ("Elmo", "agnai") in listed(travel(coast))


def test_without_a_chat_it_says_so_and_the_hosts_can_still_be_named(mill):
    mill.trigger("Does it travel?")
    view = travel(mill)
    assert view.waiting.title.text() == "No turn yet" and view.hosts_bar.isVisible()


def test_problems_follow_the_named_hosts_which_are_stored_and_can_be_undone(coast):
    def rules():
        coast.wait(lambda: coast.engine.problems.is_current)
        return [(each.rule.name, each.hosts) for each in coast.engine.problems.by_entry.get("Stall", ())]

    coast.trigger("Does it travel?")
    box, before = travel(coast).hosts_bar.boxes["agnai"], rules()
    coast.click(box)
    assert ("dead-keys", ("agnai",)) in rules()
    coast.session.undo()
    assert rules() == before and not box.isChecked()
    coast.session.redo()
    assert published_hosts(coast.restart().library) == ["agnai"]


def test_the_tuner_fixes_a_test_that_fails_only_on_a_named_host(studio):
    test = Expectation(
        chat_id="day", message_id="m2", profile_id="plain", books={}, claim=Claim.FIRES, entry_id="Elmo"
    )
    studio.simulate(*CHAT, extra=[*LORE, test]).trigger("Does it travel?")
    studio.click(travel(studio).hosts_bar.boxes["agnai"])
    studio.trigger("Show the tuner")
    studio.press_button("Fix tests and stars")
    studio.wait(lambda: studio.engine.tunings.result.is_final)
    [proposal] = studio.engine.tunings.proposals
    assert list(proposal.values) == ["Elmo"] and proposal.effect.won[0] == "It fixes 1 test."


def test_export_says_how_this_book_will_behave_and_leads_to_the_view(coast):
    dialog = export(coast, "RisuAI")
    assert dialog.forecast_line.text.text().startswith("RisuAI: only the budget, scan depth or chance")
    coast.choose(dialog.destination, "Chub")
    assert not dialog.forecast_line.isVisible()
    coast.choose(dialog.destination, "Agnai")
    coast.wait(lambda: dialog.forecast_line.text.text() == "Agnai: 2 entries behave differently")
    coast.dismiss(dialog, "Show")
    assert travel(coast).host_filter.value() == "agnai"


def test_publish_asks_before_writing_only_when_something_new_differs(coast, tmp_path):
    for name in ("Agnai", "RisuAI"):
        coast.dismiss(export(coast, name), "Export…")
        coast.pick_file(tmp_path / f"{name}.json")
        coast.settle()
    coast.trigger("Publish")
    assert coast.settle().banner.text.text() == "Published to 2 places."

    coast.session.apply(set_field([coast.entry("Weir")], fields.KEYS, ["ларёк"]))
    written = (tmp_path / "Agnai.json").read_bytes()
    for answer in ("Cancel", "Publish"):
        assert (tmp_path / "Agnai.json").read_bytes() == written
        coast.trigger("Publish")
        coast.wait(lambda: any(each.isVisible() for each in coast.window.findChildren(ForecastLine)))
        dialog = coast.dialog()
        lines = [each.text.text() for each in dialog.findChildren(ForecastLine)]
        assert lines[0] == "Agnai: 3 entries behave differently" and lines[1].startswith("RisuAI: ")
        coast.dismiss(dialog, answer)
        coast.settle()
    assert (tmp_path / "Agnai.json").read_bytes() != written

    coast.trigger("Does it travel?")
    coast.press_button("Tick RisuAI and Agnai, as in your exports", travel(coast))
    assert published_hosts(coast.library) == ["risuai", "agnai"]


def test_a_refused_card_is_shown_with_its_fix(coast, tmp_path):
    coast.drop(write_card(tmp_path / "ida.json", "Ida", {"keys": ["oda"], "content": "A miller."}))
    coast.wait(lambda: coast.library.all(Card))
    coast.settle().session.apply(
        Edit("", [replace(coast.library.get(Chat, "day"), card_id=coast.library.all(Card)[0].id)])
    )
    coast.session.choose(chat_id="day")
    coast.trigger("Does it travel?")
    view = travel(coast)
    assert [each.caption.text() for each in view.figures if each.value.text() == "The card is refused"] == [
        "RisuAI"
    ]
    coast.press_button("Add them", view)
    assert not any(each.refusals for each in travel(coast).results) and not view.refusals.count()


def test_entries_that_land_elsewhere_for_one_cause_share_a_line(studio):
    deep = [entry(name, uid, keys=["gull"], position=4, depth=uid) for uid, name in enumerate("AB", 20)]
    studio.simulate("Hello.", "Welcome.", "A gull.", extra=[PROFILE, *deep]).trigger("Does it travel?")
    view = travel(studio)
    view.kinds.setCurrentIndex(2)
    studio.choose(view.host_filter, "Agnai")
    assert [(each.title, each.others) for each in view.table.rows.items] == [("A", 1)]
    assert view.kinds.tabText(2) == "Place or text  2"
    here, there = (each.text() for each in pick(studio, view, "A").reasons.sentences)
    assert "at depth 20" in here and "Agnai puts it before the chat" in there
    studio.click(view.unfolded)
    assert listed(view) == [("A", "agnai"), ("B", "agnai")]
