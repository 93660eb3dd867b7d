from dataclasses import replace

import pytest

from studio.continuity.records import Memory, Mind, MindTurn, Scene, StateChange, Story
from studio.formats.books import arc_mark
from studio.lore.card import Persona
from studio.lore.entry import Entry
from studio.services.models.chat_model import KEY_VARIABLE, ModelSettings
from studio.ui.story.arcs.dialog import ArcDialog
from studio.ui.story.llm.commands import ChatExtractionDialog
from studio.ui.story.llm.review_dialog import ReviewDialog
from studio.ui.story.llm.settings_dialog import ModelDialog
from studio.workflows.story import stories
from studio.workflows.story.llm import proposals
from tests.support.arcs import summary
from tests.support.model_answers import TEXT, answer, change, memory, reply, sent
from tests.support.scripted_endpoint import HANG, scripted_endpoint, use_keyring_in_memory
from tests.support.world import chat_records, mill_records

ONE = Scene(id="one", story_id="s", name="One", text=TEXT)
STORY = [Story(id="s", name="S"), ONE]


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    monkeypatch.delenv(KEY_VARIABLE, raising=False)
    return use_keyring_in_memory(monkeypatch)


@pytest.fixture
def server():
    with scripted_endpoint() as made:
        ModelSettings(made.address, "tiny").save()
        yield made


def strip(studio):
    return studio.story.model_strip


def test_from_setting_up_to_one_undo_step(studio, server, keys, studio_home):
    ModelSettings().save()
    said = answer(memories=[memory(), memory("Ada flies.", "<b>up")], changes=[change(), change("map")])
    server.script += [(200, {"data": [{"id": "tiny"}]}, {}), (401, {}, {}), reply({"word": "x"}), reply(said)]
    studio.open([*mill_records(), STORY[0], replace(ONE, summary="Mine.")]).trigger("Extract this scene")
    setup = studio.dialog(ModelDialog)
    assert not setup.automatic.isChecked()
    studio.choose(setup.server, "Ollama")
    assert setup.address.text() == "http://localhost:11434/v1"
    setup.address.setText(server.address)
    setup.key.setText("sk-made-up")
    for button, words in (
        ("List models", "1 model"),
        *(("Test the connection", w) for w in ("401", "works")),
    ):
        studio.wait(lambda: setup.tester.progress.isHidden())
        studio.press_button(button, setup)
        studio.wait(lambda words=words: words in setup.outcome.text())
    studio.dismiss(setup, "OK")
    studio.settle().wait(strip(studio).review.isVisible)
    assert server.requests[-1][1] == "Bearer sk-made-up" == f"Bearer {next(iter(keys.passwords.values()))}"
    assert "sk-made-up" not in next(studio_home.rglob("model.json")).read_text()

    studio.trigger("Review the proposals")
    review = studio.dialog(ReviewDialog)
    assert [each.tick.isChecked() for each in review.rows] == [False, True, False, True, True]
    assert review.rows[2].note.text() == "Not in the scene: “<b>up”"
    review.rows[0].tick.setChecked(True)
    review.rows[4].text.setText("")
    studio.press_button("Accept ticked proposals", review)
    assert "Say what to add" in review.problem.text()
    assert not studio.library.all(Memory)
    review.rows[4].text.setText("chart")
    studio.dismiss(review, "Close")

    studio.restart().trigger("Review the proposals")
    studio.dismiss(studio.dialog(ReviewDialog), "Accept ticked proposals")
    assert [(each.value, each.model) for each in studio.library.all(StateChange)] == [
        ("brass key", "tiny"),
        ("chart", ""),
    ]
    assert studio.library.get(Scene, "one").summary == "Ada gets a key."
    studio.trigger("Undo")
    assert (studio.library.get(Scene, "one").summary, studio.library.all(Memory)) == ("Mine.", [])
    studio.session.apply(stories.set_text(ONE, "Another text."))
    studio.trigger("Review the proposals")
    review = studio.dialog(ReviewDialog)
    assert review.outdated.isVisible()
    studio.dismiss(review, "Reject these")
    assert not proposals.awaiting_review(studio.library, "s")


def test_a_chats_run_stops_fails_and_resumes_after_a_restart(studio, server):
    server.script += [reply(answer("First.")), HANG, (401, {}, {}), HANG]
    studio.open([*mill_records(), *chat_records(TEXT, "B", "C", "D", "E")]).trigger("Extract a whole chat")
    dialog = studio.dialog(ChatExtractionDialog)
    dialog.length.setValue(2)
    assert "Sends 3 scenes to “tiny”" in dialog.outcome.text()
    studio.dismiss(dialog, "Extract")
    studio.wait(lambda: len(server.requests) == 2)
    assert "scene 2 of 3" in strip(studio).text.text()
    for button, words in (("Stop", "2 scenes left"), ("Resume", "needs a key (401)")):
        studio.press_button(button, strip(studio))
        studio.wait(lambda words=words: words in strip(studio).text.text())
    studio.press_button("Resume", strip(studio))
    studio.wait(lambda: len(server.requests) == 4)
    studio.restart().trigger("Continuity")
    assert len(server.requests) == 4
    server.script += [reply(answer("Second.")), reply(answer("Third."))]
    studio.press_button("Resume", strip(studio))
    studio.settle().press_button("Review 3 scenes…")
    assert sent(server)["before"] == ["First.", "Second."]
    studio.press_button("Accept all scenes", studio.dialog(ReviewDialog))
    studio.settle()
    assert [each.summary for each in studio.library.all(Scene)] == ["First.", "Second.", "Third."]
    assert [each.message_id for each in studio.library.all(StateChange)] == ["m0"]
    assert not strip(studio).isVisible()


def test_only_new_scenes_go_automatically_and_only_once_that_is_on(studio, server):
    server.script.append(reply(answer()))
    studio.open([*mill_records(), *STORY])
    for is_on in (False, True):
        ModelSettings(server.address, "tiny", automatic=is_on).save()
        studio.trigger("New scene")
        studio.type(f"On: {is_on}", studio.story_view("Scenes").editor.text)
        assert studio.settle() and not server.requests
        studio.press_button("Previous scene")
        studio.settle()
    assert [sent(server, number)["scene"] for number in range(len(server.requests))] == ["On: True"]


def test_a_minds_form_and_an_arcs_draft_are_filled(studio, server):
    turn = {"impression": "He trusts me.", "passage": "don't lose it", "fills": ["The mill."]}
    mind = Mind(story_id="s", name="Ada", impressions_size=1, mindspace_size=1)
    server.script += [reply(turn), reply(turn | {"replaces": 1, "promotion": "I am trusted."})]
    studio.open([*mill_records(), *STORY, mind, Persona(name="Mara")])
    studio.reveal(mind.id)
    view = studio.story_view("Minds")
    for extra in ("", "!"):
        studio.press_button("Ask the model")
        studio.settle().wait(view.writer.progress.isHidden)
        assert view.origin.text() == "Written by tiny. It is based on “Don’t lose it”"
        view.form.impression.insert(extra)
        studio.press_button("Record the turn")
    assert [(each.model, each.promotion) for each in studio.library.all(MindTurn)] == [
        ("tiny", ""),
        ("", "I am trusted."),
    ]

    server.script += [HANG, reply({"state": ["Home."], "events": ["It rained."], "keys": ["Hochwasser"]})]
    studio.trigger("Bake an arc")
    dialog = studio.dialog(ArcDialog)
    studio.choose(dialog.inputs.source, "Pasted")
    dialog.inputs.summary.setPlainText(summary())
    dialog.inputs.title.setText("Flood")
    studio.press_button("Review", dialog)
    studio.wait(dialog.review.isVisible)
    before = dialog.review.draft()
    studio.press_button("Write with the model", dialog)
    studio.wait(lambda: len(server.requests) == 3)
    studio.press_button("Stop", dialog)
    studio.wait(dialog.writer.progress.isHidden)
    assert dialog.review.draft() == before
    studio.press_button("Write with the model", dialog)
    studio.wait(lambda: "Written by tiny" in dialog.writer.origin.text())
    assert dialog.review.draft().keys[0] == "Hochwasser"
    studio.press_button("Restore the earlier draft", dialog)
    assert dialog.review.draft() == before

    server.script.append(reply({"state": ["Home."], "events": ["It rained."], "keys": ["Hochwasser"]}))
    studio.press_button("Write with the model", dialog)
    studio.wait(lambda: "Written by tiny" in dialog.writer.origin.text())
    studio.press_button("Bake", dialog)
    studio.wait(lambda: studio.write.entry_page.path.text().endswith("drafted by tiny"))
    assert [arc_mark.model_of(each) for each in studio.library.all(Entry)].count("tiny") == 2


def test_a_repeat_says_why_it_is_unticked_and_a_long_memory_can_be_read(studio, server):
    server.script.append(reply(answer(memories=[memory(), memory("Ada keeps the key dry. " * 6)])))
    studio.open([*mill_records(), *STORY, Memory(story_id="s", text="Bram trusts Ada.")])
    studio.trigger("Extract this scene")
    studio.settle().wait(strip(studio).review.isVisible)
    studio.trigger("Review the proposals")
    review = studio.dialog(ReviewDialog)
    _, repeat, long, _ = review.rows
    assert (repeat.tick.isChecked(), long.tick.isChecked()) == (False, True)
    assert repeat.note.text().startswith("You have this already")
    studio.wait(lambda: long.text.height() > repeat.text.height())
    assert (long.text.horizontalScrollBar().maximum(), long.text.verticalScrollBar().maximum()) == (0, 0)
    studio.dismiss(review, "Close")


def test_a_flagged_scene_is_skipped_and_the_run_goes_on(studio, server):
    server.script += [(403, {"error": {"message": "Your input was flagged"}}, {}), reply(answer())]
    studio.open([*mill_records(), *chat_records(TEXT, "B", "C", "D")]).trigger("Extract a whole chat")
    news = []
    studio.session.news.connect(news.append)
    dialog = studio.dialog(ChatExtractionDialog)
    dialog.length.setValue(2)
    studio.dismiss(dialog, "Extract")
    studio.wait(lambda: len(server.requests) == 2 and not proposals.queue(studio.library))
    assert strip(studio).review.text() == "Review 1 scene…"
    (told,) = (each.text for each in news if "Skipped 1 scene" in each.text)
    assert "Your input was flagged" in told and "key" not in told


def test_a_typed_key_does_not_follow_the_address_to_another_server(studio, server):
    studio.open([*mill_records(), *STORY]).trigger("Language model")
    setup = studio.dialog(ModelDialog)
    setup.key.setText("sk-made-up")
    setup.address.setText(f"{server.address}/more")
    assert setup.key.text() == "sk-made-up"
    setup.address.setText("http://models.example/v1")
    assert not setup.key.text()
    setup.key.setText("sk-made-up")
    studio.press_button("OK", setup)
    assert "Use https://" in setup.outcome.text()
    studio.dismiss(setup, "Cancel")
