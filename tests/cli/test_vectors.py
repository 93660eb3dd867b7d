import pytest

from studio.services.models.embeddings import EmbeddingSettings, Mode
from studio.workflows.simulate import lore_vectors
from tests.support.scripted_endpoint import scripted_endpoint, use_keyring_in_memory
from tests.support.tavern import Tavern, entry
from tests.support.word_vectors import word_counts

LONG = "Wolves howl at night. " * 300


@pytest.fixture
def simulate(cli, tmp_path, monkeypatch):
    use_keyring_in_memory(monkeypatch)
    tavern = Tavern(tmp_path / "tavern")
    contents = ("Wolves howl.", "Bread rises.", "123", LONG)
    tavern.put_book(
        "Realm", *(entry(uid, "x", content=text, vectorized=True) for uid, text in enumerate(contents))
    )
    tavern.put_chat("chats/ada/Wolves", ["Hm.", "Do wolves howl?", "Yes.", "456"])
    with tavern.editing("settings.json") as settings:
        settings |= {"max_context": 30_000, "extension_settings": {"vectors": {"enabled_world_info": True}}}
    return lambda *options: cli(
        "simulate", tavern.folder, "--chat", "chats/ada/Wolves.jsonl", "--json", *options
    )


def fired(result):
    return [sorted(turn["fired"]) for turn in result.json["turns"]]


def test_an_endpoint_embeds_each_whole_text_once_and_zeros_are_no_error(simulate):
    with scripted_endpoint(*[word_counts] * 9) as server:
        result = simulate("--embeddings-url", server.address)
    assert fired(result) == [["Realm.0", "Realm.3"], []] and result.json["caveats"] == []
    sent = [text for _, _, body in server.requests for text in body["input"]]
    assert len(sent) == len(set(sent)) and {LONG, "123"} <= set(sent)
    assert "model" not in server.requests[0][2]


def test_with_embeddings_off_it_says_so_once(simulate):
    result = simulate()
    (caveat,) = result.json["caveats"]
    assert fired(result) == [[], []] and result.err.count(caveat) == 1


def test_a_failing_endpoint_is_named_once_and_the_replay_goes_on(simulate):
    with scripted_endpoint((404, {"error": "No such model."}, {})) as server:
        result = simulate("--embeddings-url", server.address, "--embeddings-model", "small")
    assert fired(result) == [[], []] and result.err.count("No such model.") == 1
    assert [body["model"] for _, _, body in server.requests] == ["small"]


def test_the_users_own_endpoint_is_used_unasked_only_on_this_computer(simulate, monkeypatch):
    with scripted_endpoint(*[word_counts] * 9) as server:
        EmbeddingSettings(Mode.ENDPOINT, server.address, "own").save()
        assert fired(simulate())[0]
        server.requests.clear()
        monkeypatch.setattr(lore_vectors, "is_this_machine", lambda address: False)
        assert f"add --embeddings-url {server.address}" in simulate().err and not server.requests
        assert fired(simulate("--embeddings-url", server.address))[0]
        assert server.requests[0][2]["model"] == "own"
