import pytest

from studio.lore import fields
from studio.lore.profile import Profile
from studio.project.edit import Edit
from studio.services.models.embeddings import EmbeddingSettings, Mode
from studio.workflows.simulate import lore_vectors
from tests.support.scripted_endpoint import scripted_endpoint, use_keyring_in_memory
from tests.support.word_vectors import word_counts
from tests.support.world import entry

PROFILE = Profile(id="similar", tokenizer="estimate", settings={"vectors_on": True})
WOLVES = entry("Wolves", 9, keys=[], content="Wolves howl.", vectorized=True)


@pytest.fixture
def server(monkeypatch):
    use_keyring_in_memory(monkeypatch)
    with scripted_endpoint(*[word_counts] * 20) as made:
        EmbeddingSettings(Mode.ENDPOINT, made.address, "words").save()
        yield made


def taken_texts(server):
    texts = [text for _, _, body in server.requests for text in body["input"]]
    server.requests.clear()
    return texts


def write(studio, title, text):
    studio.session.apply(Edit("type", [studio.entry(title).with_value(fields.CONTENT, text)]))
    return studio.settle().replays


def test_an_edit_embeds_only_what_changed_and_the_report_agrees(studio, server):
    replays = studio.simulate("Do wolves howl?", extra=[PROFILE, WOLVES]).replays
    assert studio.verdicts()["Wolves"][0] == "FIRED" and len(taken_texts(server)) == 2
    vectors = replays.request.vectors
    assert write(studio, "Oda", "A miller.").request.vectors is vectors and not server.requests

    studio.simulator.show_view("report")
    report = studio.settle().simulator.report_view.reporter.report
    assert [turn.fired for turn in report.turns] == [1]

    assert write(studio, "Wolves", "Bread rises.").overview.turns[0].fired == 0
    assert taken_texts(server) == ["Bread rises."]


def test_another_computer_is_sent_nothing_until_allowed_and_a_failure_is_not_repeated(
    studio, server, monkeypatch
):
    monkeypatch.setattr(lore_vectors, "is_this_machine", lambda address: False)
    replays = studio.simulate("Do wolves howl?", extra=[PROFILE, WOLVES]).replays
    assert "Match by similarity" in replays.overview.caveats[0] and not server.requests

    server.script.insert(0, (404, {"error": "No such model."}, {}))
    studio.trigger("Match by similarity")
    studio.wait(lambda: "No such model." in replays.overview.caveats[0])
    assert "No such model." in write(studio, "Oda", "A miller.").overview.caveats[0]
    assert len(server.requests) == 1

    studio.trigger("Match by similarity")
    studio.wait(lambda: not replays.overview.caveats)
    assert studio.settle().verdicts()["Wolves"][0] == "FIRED"
