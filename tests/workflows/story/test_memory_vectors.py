import asyncio
import sys

import pytest
from huggingface_hub import hf_hub_download, try_to_load_from_cache

from studio.common.errors import StudioError
from studio.common.progress import Progress
from studio.continuity.memories.recall import RecallIndex
from studio.continuity.records import Embedding, Memory, Story
from studio.project.library import Library
from studio.services.models import embeddings_device
from studio.services.models.embeddings import KEY_VARIABLE, EmbeddingSettings, Mode
from studio.workflows.story.memories import memories, memory_vectors
from tests.support.scripted_endpoint import letter_counts, scripted_endpoint

TEXTS = ["Ada is terrified of dogs.", "The ferry leaves at dawn.", "Bram owes the miller ten crowns."]


@pytest.fixture
def library(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "from-the-environment")
    return Library([Story(id="s", name="S"), *(Memory(story_id="s", text=text) for text in TEXTS)])


def apply(library, edit):
    library.apply_edit(edit)


def embed_the_rest(library, settings):
    apply(
        library,
        asyncio.run(
            memory_vectors.embed_memories(settings, memory_vectors.unembedded(library, "s", settings))
        ),
    )


def test_the_real_model_recalls_without_a_shared_word(library):
    model, settings = embeddings_device.MODEL, EmbeddingSettings(Mode.DEVICE)
    with pytest.raises(StudioError, match="has not been downloaded"):
        settings.embed(["a"])
    for name in embeddings_device.FILES:
        if not isinstance(try_to_load_from_cache(model, name), str):
            hf_hub_download(model, name)
    embeddings_device.download(Progress())
    embed_the_rest(library, settings)
    wanted = {
        "A hound barks, and she trembles with fear.": TEXTS[0],
        "Which boat departs early tomorrow?": TEXTS[1],
    }
    vectors = asyncio.run(memory_vectors.query_vectors(library, [*wanted, "long \ud800 " * 300], settings))
    index = RecallIndex(library.all(Memory), memory_vectors.stored_vectors(library, "s", settings))
    for query, text in wanted.items():
        assert index.recall(query) == []
        best = index.recall(query, vectors[query])[0]
        assert (best.memory.text, best.keyword_score, best.words) == (text, 0, ())
    assert {len(each) for each in vectors.values()} == {384 * 4}


def test_without_the_extra_the_install_line_is_given(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(StudioError, match='-m pip install "onnxruntime'):
        embeddings_device.download(Progress())


def test_an_endpoint_gets_queries_only_once_asked_and_only_once(library, monkeypatch):
    with scripted_endpoint() as server:
        monkeypatch.setenv(f"{KEY_VARIABLE}_ADDRESS", server.address)
        EmbeddingSettings(Mode.ENDPOINT, server.address, "m").save()
        assert asyncio.run(memory_vectors.query_vectors(library, ["aa"])) == {}
        assert not server.requests
        memory_vectors.allow_sending(library, EmbeddingSettings.load())
        first = asyncio.run(memory_vectors.query_vectors(library, ["aa", "e", "aa", " "]))
        assert asyncio.run(memory_vectors.query_vectors(library, ["e"])) == {"e": first["e"]}
        assert asyncio.run(memory_vectors.query_vectors(Library(), ["another project"])) == {}
    assert server.requests == [
        ("/v1/embeddings", "Bearer from-the-environment", {"model": "m", "input": ["aa", "e"]})
    ]
    assert list(memoryview(first["aa"]).cast("f")) == [1, 2, 0, 0, 0, 0]


def test_a_changed_text_or_model_has_no_vector_and_the_old_one_is_pruned(library):
    with scripted_endpoint() as server:
        settings = EmbeddingSettings(Mode.ENDPOINT, server.address, "m")
        embed_the_rest(library, settings)
    apply(library, memories.update(library, library.all(Memory)[0], text="Ada loves dogs."))
    assert [each.text for each in memory_vectors.unembedded(library, "s", settings)] == ["Ada loves dogs."]
    assert (
        memory_vectors.stored_vectors(library, "s", EmbeddingSettings(Mode.ENDPOINT, server.address, "n"))
        == {}
    )
    apply(library, memory_vectors.prune(library, settings))
    assert len(library.all(Embedding)) == len(memory_vectors.stored_vectors(library, "s", settings)) == 2


@pytest.mark.parametrize(
    "answer", [{}, [], {"data": []}, {"data": [{"embedding": "AAAA"}]}, {"data": [{"embedding": [0]}]}]
)
def test_an_answer_without_vectors_is_refused(library, answer):
    with (
        scripted_endpoint((200, answer, {})) as server,
        pytest.raises(StudioError, match="an embedding model"),
    ):
        EmbeddingSettings(Mode.ENDPOINT, server.address, "m").embed(["a"])


def test_inputs_that_pass_llama_cpps_batch_are_shortened_and_sent_again():
    def llama(body):
        if any(len(text.encode()) > 1500 for text in body["input"]):
            said = "input (797 tokens) is too large to process. increase the physical batch size"
            return 500, {"error": {"code": 500, "message": said}}, {}
        return 200, letter_counts(body["input"]), {}

    texts = ["short", "灯台" * 3000 + " end"]
    with scripted_endpoint(*[llama] * 9) as server:
        assert len(EmbeddingSettings(Mode.ENDPOINT, server.address, "m").embed(texts)) == 2
    short, long = server.requests[-1][2]["input"]
    assert short == "short" and texts[1].endswith(long) and len(long) > 300
