import asyncio
from dataclasses import replace

import pytest

from studio.common.errors import StudioError
from studio.continuity.arc.draft import ArcInputs
from studio.continuity.arc.summary import read_summary
from studio.continuity.memories.memory_list import ListSettings
from studio.continuity.records import Category, Memory, Mind, Scene, StateChange, Story, Verb
from studio.project.edit import Edit
from studio.project.library import Library
from studio.project.records import PendingExtraction
from studio.services.models.chat_model import ChatModel, ModelSettings
from studio.workflows.story import minds, stories
from studio.workflows.story.ledger import ledger
from studio.workflows.story.llm import extracting, proposals
from studio.workflows.story.memories import memories
from tests.support.arcs import summary
from tests.support.model_answers import TEXT, answer, change, memory, reply, sent
from tests.support.scripted_endpoint import HANG, scripted_endpoint
from tests.support.world import applied, chat_records

ONE = Scene(id="one", story_id="s", name="One", text=TEXT)
TWO = Scene(id="two", story_id="s", place=1, name="Two", text="Ada sleeps.")
NOW = {"Retry-After": "0"}


@pytest.fixture
def library():
    return Library([Story(id="s", name="S"), ONE, TWO])


def model_at(server, **options):
    return ChatModel(ModelSettings(server.address, "/home/me/tiny.gguf", **options), "sk-made-up")


def extract(library, server, scene_id="one", **options):
    scene = library.get(Scene, scene_id)
    found = asyncio.run(extracting.extract_scene(library, scene, model_at(server, **options)))
    applied(library, proposals.keep(proposals.without_repeats(library, scene, found)))
    return found


def accept(library, *answers):
    if answers:
        with scripted_endpoint(*map(reply, answers)) as server:
            extract(library, server)
    scene = library.get(Scene, "one")
    applied(library, proposals.accept(library, scene, proposals.pending(library, scene)))


@pytest.mark.parametrize(
    ("step", "tries", "words"),
    [
        (HANG, 1, "did not answer within 1 seconds"),
        ((401, {}, {}), 1, "refused the key"),
        ((429, {}, NOW), 4, "is limiting requests"),
        ((429, {}, {"Retry-After": "900"}), 1, "Try again in 900 seconds"),
        ((503, {}, NOW), 4, r"failed \(503\)"),
        ((400, {"error": "exceeds the available context size"}, {}), 1, "Set the model’s context size"),
        ((400, {"error": "no such model"}, {}), 1, "refused the request"),
        ((200, b"{", {"Content-Length": 99}), 1, "stopped in the middle"),
        ((200, {"choices": []}, {}), 1, "without a reply"),
        (reply("", "content_filter"), 1, "refused to work"),
        (reply('{"summary": "Ada', "length"), 2, "was cut off"),
        (reply("", "length"), 2, "tokens of its answer for thinking"),
        (reply("I would rather chat."), 2, "was not valid: it holds no valid JSON"),
        (reply(answer(changes="none")), 2, "“changes” is not a list"),
    ],
)
def test_a_fault_halfway_through_a_scene_is_named_and_changes_nothing(library, step, tries, words):
    before = applied(library, stories.set_text(ONE, TEXT * 60)).everything()
    with scripted_endpoint(reply(answer()), *[step] * 9) as server, pytest.raises(StudioError, match=words):
        extract(library, server, context=2048, seconds=1 if step == HANG else 30)
    assert len(server.requests) == 1 + tries
    assert library.everything() == before


@pytest.mark.parametrize("step", [(429, {}, NOW), (502, {}, NOW), reply("Hm."), reply('{"su', "length")])
def test_a_passing_fault_is_got_over(library, step):
    with scripted_endpoint(step, reply(answer())) as server:
        assert extract(library, server).summary == "Ada gets a key."


def test_what_a_server_refuses_is_given_up_once(library):
    causes = ("Use max_completion_tokens", "Unsupported temperature", "no json_schema", "no json_object")
    script = [*((400, {"error": each}, {}) for each in causes), reply({"word": "x"}), reply({"word": "x"})]
    with scripted_endpoint(*script) as server:
        model = model_at(server)
        for _ in range(2):
            assert "accepts no JSON schema" in asyncio.run(extracting.try_out(model))
    bodies = [body for _, _, body in server.requests]
    formats = [each.get("response_format", {}).get("type") for each in bodies]
    assert formats == [*["json_schema"] * 3, "json_object", None, None]
    assert set(bodies[-1]) == {"model", "messages", "max_completion_tokens"}
    assert server.requests[0][:2] == ("/v1/chat/completions", "Bearer sk-made-up")


def test_each_part_and_scene_is_told_what_came_before(library):
    applied(library, stories.set_text(ONE, TEXT * 60))
    with scripted_endpoint(*[reply(answer())] * 20) as server:
        found = extract(library, server, context=2048)
        parts = [sent(server, number) for number in range(len(server.requests))]
        extract(library, server, "two")
    assert "".join(each["scene"] for each in parts) == TEXT * 60
    assert (parts[0]["state"], parts[1]["scene_so_far"], len(found.proposals)) == ([], "Ada gets a key.", 3)
    assert parts[1]["state"] == sent(server)["state"] == ["Ada: possession: brass key"]
    assert sent(server)["before"] == ["Ada gets a key."]
    assert not library.all(StateChange)


def test_accepting_replaces_the_earlier_extraction_and_spares_the_users_own(library):
    facts = [memory(text) for text in ("Old.", "Reworded.", "Filed.", "Forgotten.")]
    accept(library, answer(memories=facts, changes=[change(), change("map")]))
    assert {each.model for each in [library.get(Scene, "one"), *stories.notes_of(library, ONE)]} == {"tiny"}
    _, reworded, filed, forgotten = library.all(Memory)
    assert filed.passage == "Don’t lose it"
    applied(library, memories.update(library, reworded, text="Mine."))
    applied(library, memories.update(library, filed, topic="world"))
    applied(library, memories.forget([forgotten]))
    home = ledger.NewChange("Ada", Category.LOCATION, Verb.SET, "home")
    applied(library, ledger.record_changes(library, ONE, [home]))
    applied(library, stories.set_summary(library, ONE, "My summary."))
    moved = change("mill", category="location", change="set")
    accept(library, answer(memories=[memory("New."), facts[3]], changes=[change(), moved]))
    assert {each.text for each in library.all(Memory) if not each.archived} == {"Mine.", "Filed.", "New."}
    (state,) = ledger.ledger_of(library, "s").state_after(1).values()
    assert state == {Category.LOCATION: ("home",), Category.POSSESSION: ("brass key",)}
    assert library.get(Scene, "one").summary == "My summary."
    assert not proposals.awaiting_review(library, "s")


def test_replaced_memories_push_nothing_over_the_cap(library):
    applied(library, memories.configure(library, library.get(Story, "s"), ListSettings(capped=True, cap=5)))
    applied(library, memories.store(library, "s", None, "plot", "Mine."))
    for take in "ab":
        accept(library, answer(memories=[memory(f"{take}{number}") for number in range(4)]))
    assert [each.text for each in library.all(Memory) if not each.archived] == [
        "Mine.",
        "b0",
        "b1",
        "b2",
        "b3",
    ]


def test_stale_scenes_and_damaged_proposals(library):
    accept(library, answer())
    assert not proposals.stale_scenes(library, "s")
    applied(library, stories.set_text(library.get(Scene, "one"), f"{TEXT} More."))
    assert [each.id for each in proposals.stale_scenes(library, "s")] == ["one"]
    with scripted_endpoint(reply(answer())) as server:
        extract(library, server)
    assert not proposals.stale_scenes(library, "s")
    applied(
        library,
        Edit("", [PendingExtraction(id="proposals:one", owner_id="one", extraction={"proposals": [1]})]),
    )
    assert not proposals.awaiting_review(library, "s")


def test_a_turn_is_told_only_what_was_said_since_the_last(library):
    scene = replace(ONE, chat_id="day", first_message_id="m0", last_message_id="m3")
    mind = Mind(story_id="s", name="Guide")
    applied(library, Edit("", [scene, mind, *chat_records("A", "B", "C", "D")]))
    applied(library, minds.record_turn(library, mind, "one", minds.Answers(impression="I"), message_id="m0"))
    with scripted_endpoint(reply({"impression": "Hm.", "passage": "", "fills": []})) as server:
        asyncio.run(extracting.propose_turn(library, mind, scene, "m2", model_at(server)))
    assert sent(server)["turn"] == "Guide: B\n\nRen: C"


def test_an_arcs_keys_pass_the_usual_filters(library):
    inputs = ArcInputs(
        name="Mara",
        number=2,
        title="Flood",
        summary=read_summary(summary()),
        own_names=["Mara"],
        languages=["de"],
    )
    keys = ["Vessany", "vessany", "Mara", "the", "/.*/", "{{char}}", "Hochwasser, Deichbruch"]
    said = {"state": ["Mara is home."], "events": [{"title": "Rain", "text": "It fell."}], "keys": keys}
    with scripted_endpoint(reply(said)) as server:
        draft = asyncio.run(extracting.propose_arc(inputs, model_at(server)))
        with pytest.raises(StudioError, match="too long for the model"):
            asyncio.run(extracting.propose_arc(replace(inputs, earlier_state="x" * 40_000), model_at(server)))
    assert sent(server)["languages"] == ["German"]
    assert draft.keys[:5] == ("Vessany", "Hochwasser", "Deichbruch", "Flood", r"/\barc 2\b/i")
    assert draft.log == "**Mara Arc 2 — Flood**\n\n1. **Rain:** It fell."


@pytest.mark.parametrize("stored", [b"", b"[]", b'{"address": 1}', b"\xff"])
def test_unreadable_settings_mean_no_model(studio_home, stored):
    ModelSettings("http://localhost:1/v1/", "m", automatic=True).save()
    assert ModelSettings.load() == ModelSettings("http://localhost:1/v1", "m", automatic=True)
    next(studio_home.rglob("model.json")).write_bytes(stored)
    assert ModelSettings.load() == ModelSettings(automatic=False)


def test_after_a_cut_off_the_schema_is_tighter(library):
    with scripted_endpoint(reply('{"summary": "Ada Ada', "length"), reply(answer())) as server:
        model = ChatModel(ModelSettings(server.address, "tiny"))
        asyncio.run(extracting.extract_scene(library, library.all(Scene)[0], model))
    first, second = (
        body["response_format"]["json_schema"]["schema"]["properties"] for _, _, body in server.requests
    )
    assert (first["changes"]["maxItems"], second["changes"]["maxItems"]) == (20, 10)
    assert ("maxLength" in first["summary"], "maxLength" in second["summary"]) == (False, True)


def thinking(needed, most=10**6):
    def step(body):
        if body["max_tokens"] > most:
            return 400, {"error": f"max_tokens must be at most {most}"}, {}
        return reply(answer()) if body["max_tokens"] >= needed else reply("", "length")

    return step


@pytest.mark.parametrize(
    ("context", "step", "limits"),
    [
        (200_000, thinking(20_000), [4096, 16_384, 65_536, 65_536]),
        (200_000, thinking(6000, most=10_000), [4096, 16_384, 8192, 8192]),
    ],
)
def test_the_limit_grows_when_thinking_uses_it_up_and_stays_grown(library, context, step, limits):
    with scripted_endpoint(*[step] * 9) as server:
        model = model_at(server, context=context)
        for scene in (ONE, TWO):
            assert asyncio.run(extracting.extract_scene(library, scene, model)).summary
    assert [body["max_tokens"] for _, _, body in server.requests] == limits


@pytest.mark.parametrize(("real", "signs"), [(4096, True), (2048, True), (3000, True), (4096, False)])
def test_an_answer_to_a_prompt_that_ollama_cut_is_not_used(library, real, signs):
    whole = []

    def ollama(body):
        if body is None:
            return 200, {"models": [{"name": "tiny:latest", "context_length": real}]}, {}
        size = sum(len(each["content"].encode()) for each in body["messages"]) // 3
        if fits := size + 50 <= real:
            whole.append(sent(server)["scene"])
        said = reply(answer(memories=[memory("Whole." if fits else "Cut.")]))[1]
        usage = {"prompt_tokens": min(size, real), "completion_tokens": 50}
        return 200, said | {"usage": usage, "system_fingerprint": "fp_ollama" * signs}, {}

    applied(library, stories.set_text(ONE, TEXT * 200))
    with scripted_endpoint(*[ollama] * 99) as server:
        model = ChatModel(ModelSettings(server.address, "tiny"))
        found = asyncio.run(extracting.extract_scene(library, library.get(Scene, "one"), model))
    assert "".join(whole) == TEXT * 200
    assert "Whole." in str(found) and "Cut." not in str(found)
    assert (model.context, server.requests[1][0] == "/api/ps") == (real, signs)
