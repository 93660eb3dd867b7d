import psutil
from PySide6.QtCore import Qt

from studio.lore import fields
from studio.lore.chat import Chat, Message
from studio.lore.profile import Profile
from studio.project.edit import Edit
from studio.project.records import Claim, Expectation
from studio.workflows.tune.tuning import starred
from studio.workflows.write.writing import set_field
from tests.support.world import entry
from tests.ui.driver import CTRL

PROFILE = Profile(id="small", name="Small", budget=40, tokenizer="estimate")
LONG = "Stone and slate, and more of both than anyone could count in one day of work."
QUARRY = [PROFILE, entry("Quarry", 10, content=LONG, order=200), entry("Kiln", 11, content=LONG)]
MISSPELLED = [
    PROFILE,
    entry("Lighthouse", 10, keys=["lighthuose"]),
    entry("Harbour", 11, keys=["harbuor"]),
]


def expectation(name, claim=Claim.FIRES, message="m0", chat="day", **more):
    return Expectation(
        chat_id=chat, message_id=message, profile_id=PROFILE.id, claim=claim, entry_id=name, books={}, **more
    )


def tuned(studio):
    """Returns the view, once the search and the joint effect are in."""
    view = studio.simulator.tune_view
    studio.wait(lambda: view.trying.is_current and not studio.engine.tunings.is_running)
    return view


def with_two_proposals(studio, *extra):
    tests = [expectation("Lighthouse"), expectation("Harbour"), *extra]
    studio.simulate("The lighthouse by the harbour", extra=[*MISSPELLED, *tests])
    studio.press_button("2 tests failing" if not extra else "3 tests failing")
    studio.settle().press_button("Find fixes")
    view = tuned(studio)
    return view, {next(iter(card.proposal.values)): card for card in view.cards.values()}


def remedies_of(studio, name):
    studio.turn_pane.pick(name)
    panel = studio.turn_pane.why.remedies
    studio.wait(lambda: panel.job.is_current)
    return panel


def test_failing_tests_are_mended_in_one_undo_step(studio):
    view, cards = with_two_proposals(studio)
    assert "“lighthouse”" in cards["Lighthouse"].title.text()
    assert "It fixes 2 tests." in view.effect.won.text()

    studio.press_button("Apply 2 proposals")
    assert studio.settle().engine.tests.failing == 0
    assert {card.state.text() for card in cards.values()} == {"Applied"}
    studio.press(Qt.Key.Key_Z, CTRL)
    assert studio.settle().engine.tests.failing == 2
    assert view.apply.text() == "Apply 2 proposals"


def test_only_the_ticked_proposals_are_tried_compared_and_applied(studio):
    view, cards = with_two_proposals(studio)
    studio.click(cards["Harbour"].tick)
    assert "It fixes 1 test." in tuned(studio).effect.won.text()

    studio.press_button("See in Compare")
    comparison = studio.settle().simulator.compare_view.comparer.comparison
    assert [(each.title, each.gained, each.lost) for each in comparison.entries] == [("Lighthouse", 1, 0)]
    assert not studio.project.undo_stack.done

    studio.trigger("Show the tuner")
    studio.click(view.apply)
    assert list(studio.settle().verdicts()) == ["Lighthouse"]


def test_a_proposal_that_an_edit_has_outdated_cannot_be_applied(studio):
    view, cards = with_two_proposals(studio)
    studio.session.apply(set_field([studio.entry("Harbour")], fields.KEYS, ["port"]))
    assert cards["Harbour"].state.text().startswith("Out of date")
    assert not cards["Harbour"].tick.isEnabled()
    studio.click(view.apply)
    assert studio.entry("Harbour").get(fields.KEYS) == ["port"]
    assert "Lighthouse" in studio.settle().verdicts()


def test_the_ticked_proposals_warn_of_a_test_that_they_would_break(studio):
    view, _ = with_two_proposals(studio)
    studio.session.apply(Edit("add test", [expectation(None, Claim.STAYS_UNDER, tokens=1)]))
    assert "1 tokens" not in tuned(studio).warning.text()
    assert "would break 1 test: The turn stays under 1 token" in tuned(studio).warning.text()
    studio.press_button("Untick all")
    assert not tuned(studio).warning.isVisible()
    assert not view.apply.isEnabled()


def test_what_cannot_be_met_says_why_and_leads_to_its_turn_in_another_chat(studio):
    night = Chat(id="night", name="Night", user_name="Ren")
    said = Message(id="n0", chat_id="night", place=0, name="Ren", is_user=True, text="Hush")
    view, _ = with_two_proposals(studio, night, said, expectation("Pim", message="n0", chat="night"))
    assert view.status.text() == "2 proposals · 1 test cannot be fixed"
    studio.press_button("Go to the turn", view)
    assert studio.settle().session.setup.chat_id == "night"
    assert studio.turn_pane.why.title.text() == "Pim"


def test_a_starred_entry_is_kept_in_the_budget(studio):
    studio.simulate("The quarry and the kiln", extra=QUARRY)
    assert studio.verdicts()["Kiln"][0] == "CUT"
    studio.click_row("Kiln")
    studio.settle().press_button("Star", studio.turn_pane)
    studio.trigger("Show the tuner")
    studio.press_button("Fix tests and stars")
    studio.click(tuned(studio).apply)
    assert studio.settle().verdicts()["Kiln"][0] == "FIRED"


def test_stars_are_undone_and_survive_reopening(mill):
    mill.click_row("Wheel")
    mill.trigger("Star")
    assert mill.tree.lore.starred == {"Wheel"} and mill.page.star.is_on
    mill.press(Qt.Key.Key_Z, CTRL)
    assert not mill.tree.lore.starred and not mill.page.star.is_on
    mill.click(mill.page.star)
    assert starred(mill.restart().library) == {"Wheel"}
    mill.trigger("Remove the star")
    assert not starred(mill.library)


def test_a_star_alone_is_worth_a_backup(mill):
    mill.click_row("Wheel")
    before = mill.project.revision
    mill.trigger("Star")
    assert mill.project.revision > before


def test_cancel_keeps_the_best_so_far(studio):
    studio.simulate("The lighthouse", extra=[*MISSPELLED, expectation("Lighthouse")])
    tunings, view = studio.engine.tunings, studio.simulator.tune_view
    tunings.changed.connect(lambda: tunings.proposals and tunings.is_running and view.cancel.click())
    studio.trigger("Make it fit")
    assert tuned(studio).status.text() == "Stopped early, with 1 proposal"
    studio.click(view.apply)
    assert studio.settle().engine.tests.failing == 0


def test_the_search_has_its_own_process_which_ends_with_the_window(studio):
    studio.simulate("The quarry and the kiln", extra=QUARRY).simulator.show_view("report")
    studio.wait(studio.simulator.report_view.export.isVisible)
    studio.press_button("Make it fit")
    assert studio.simulator.tune_view.isVisible()
    worker = studio.engine.tunings.background.worker
    studio.wait(lambda: worker.pid)
    pid = worker.pid
    assert pid != studio.engine.background.worker.pid
    studio.window.close()
    assert not psutil.pid_exists(pid)


def test_a_cut_verdict_offers_a_fix_with_its_cost(studio):
    studio.simulate("The quarry and the kiln", extra=QUARRY)
    panel = remedies_of(studio, "Kiln")
    assert (panel.apply.text(), panel.title.text()) == ("Keep this", "Set the order of “Kiln” to 201")
    assert "“Quarry” would be cut on 1 turn." in panel.cost.text()

    studio.click(panel.apply)
    assert not panel.apply.isEnabled()  # it was worked out for the lore as it was
    assert studio.settle().verdicts()["Kiln"][0] == "FIRED"
    studio.press(Qt.Key.Key_Z, CTRL)
    assert studio.settle().verdicts()["Kiln"][0] == "CUT"


def test_silent_and_fired_verdicts_offer_fixes_too(studio):
    studio.simulate("Oda at the lighthouse", extra=[*MISSPELLED, expectation("Oda")])
    panel = remedies_of(studio, "Lighthouse")
    studio.press_button("Make it fire")
    assert "Lighthouse" in studio.settle().verdicts()

    first = remedies_of(studio, "Oda").title.text()
    assert panel.cost.text().startswith("It breaks 1 test.")
    studio.click(panel.other)
    assert panel.title.text() != first
    studio.press_button("Stop it")
    assert studio.settle().engine.tests.failing == 1
