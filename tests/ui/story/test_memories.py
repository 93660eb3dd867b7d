import json

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from studio.continuity.records import Embedding, Memory, Scene, Story
from studio.lore import fields
from studio.services.models.embeddings import KEY_VARIABLE, EmbeddingSettings
from studio.ui.story.memories.recall_pane import TURN, WORDS
from studio.ui.story.memories.table import Heading
from studio.ui.story.memories.view import BOARD, FORGOTTEN
from studio.workflows.story.memories import memories
from tests.support.scripted_endpoint import HANG, scripted_endpoint, use_keyring_in_memory
from tests.support.world import chat_records, mill_records

STORY = [
    Story(id="s", name="S"),
    Scene(id="one", story_id="s", name="One", text="Ada hides it."),
    Scene(id="two", story_id="s", place=1, name="Two", text="Where is the compass?"),
    Memory(id="a", story_id="s", scene_id="one", text="The compass is at Gull Point."),
]


def open_view(studio):
    studio.open([*mill_records(), *chat_records("Any gulls?", "No."), *STORY]).trigger("New memory")
    return studio.story_view("Memories")


def listed(view):
    rows = view.table.memories.rows
    return [(row.title, row.count) if isinstance(row, Heading) else row.text for row in rows]


def recalled(view):
    return [each.memory.text for each in view.recall.hits]


def test_writing_recalling_and_forgetting(studio):
    view = open_view(studio)
    studio.type("Bram lost a compass")
    studio.press(Qt.Key.Key_Return)
    assert listed(view) == [("1 · One", 1), STORY[3].text, ("2 · Two", 1), "Bram lost a compass"]
    view.table.setFocus()
    studio.press(Qt.Key.Key_Return)
    studio.type("Bram sold a compass")
    studio.press(Qt.Key.Key_Return)
    studio.wait(lambda: listed(view)[-1] == "Bram sold a compass")
    studio.press(Qt.Key.Key_Left)
    studio.press(Qt.Key.Key_Return)
    QApplication.focusWidget().setCurrentText("User preference")
    studio.press(Qt.Key.Key_Return)
    studio.wait(lambda: view.table.selected()[0].topic == "user_preference")

    before = studio.library.all(Memory)
    studio.wait(lambda: recalled(view) == [STORY[3].text])  # not the scene's own
    view.recall.tabs.setCurrentIndex(WORDS)
    studio.type("Bram", view.recall.words)
    studio.wait(lambda: recalled(view) == ["Bram sold a compass"])
    view.recall.tabs.setCurrentIndex(TURN)
    studio.wait(lambda: recalled(view) == [STORY[3].text])
    assert studio.library.all(Memory) == before

    view.table.setFocus()
    studio.press(Qt.Key.Key_Delete)
    assert len(listed(view)) == 2
    view.tabs.setCurrentIndex(FORGOTTEN)
    view.table.selectAll()
    studio.press_button("Restore")
    studio.reveal("a")
    assert len(listed(view)) == 4
    studio.press_button("Make a lore entry…")
    studio.dismiss(studio.dialog(), "Make the entry")
    assert studio.settle().entry("The compass is at Gull Point").get(fields.KEYS) == ["Gull Point"]


def test_the_board_with_files_in_and_out(studio, tmp_path):
    view, source, target = open_view(studio), tmp_path / "memories.jsonl", tmp_path / "out"
    source.write_text("".join(json.dumps({"content": f"F{n}", "used": f"200{n}"}) + "\n" for n in range(5)))
    (tmp_path / "config.json").write_text('{"max": 5}')
    studio.trigger("Import Tavern Harness", studio.menu("story.files"))
    studio.pick_file(source)
    studio.settle()
    assert (view.board.fill.text(), listed(view)) == ("5 / 5", ["F4", "F3", "F2", "F1", "F0"])
    assert len({view.table.rowHeight(row) for row in range(5)}) == 1
    studio.type("f1", view.search)
    studio.press(Qt.Key.Key_Return)
    view.search.clear()
    assert listed(view)[0] == "F1"
    studio.choose(view.topics, "Plot")
    assert listed(view) == []
    studio.choose(view.topics, "At risk")

    view.tabs.setCurrentIndex(0)
    studio.trigger("Write")
    studio.session.apply(memories.store(studio.library, "s", None, "plot", "New"))
    studio.wait(lambda: view.isVisible() and view.tabs.currentIndex() == BOARD)
    target.mkdir()
    studio.trigger("Export memories", studio.menu("story.files"))
    studio.pick_file(target)
    studio.settle()
    written = [json.loads(line)["content"] for line in (target / "memories.jsonl").read_text().splitlines()]
    assert written == listed(view) == ["New", "F1", "F4", "F3", "F2"]


def test_an_endpoint_is_used_only_when_asked(studio, monkeypatch, studio_home):
    use_keyring_in_memory(monkeypatch)
    monkeypatch.delenv(KEY_VARIABLE, raising=False)
    view = open_view(studio)
    bar = view.recall.embeddings
    with scripted_endpoint(HANG) as server:
        studio.trigger("Embeddings")
        dialog = studio.dialog()
        studio.choose(dialog.mode, "An OpenAI")
        studio.press_button("OK", dialog)
        assert "address" in dialog.problem.text()
        dialog.address.setText(server.address)
        dialog.key.setText("sk-hush")
        studio.dismiss(dialog, "OK")
        studio.wait(lambda: bar.count.text() == "0 / 1 embedded")
        studio.settle()
        assert not server.requests
        studio.click(bar.embed)
        studio.wait(lambda: server.requests and bar.cancel.isVisible())
        studio.click(bar.cancel)
        studio.wait(bar.embed.isVisible)
        studio.click(bar.embed)
        studio.wait(lambda: view.recall.hits and view.recall.hits[0].similarity)
        assert (bar.count.text(), server.requests[-1][1]) == ("1 / 1 embedded", "Bearer sk-hush")
        assert not studio.project.undo_stack.done

        server.requests.clear()
        studio.restart().trigger("New memory")
        view = studio.story_view("Memories")
        view.recall.tabs.setCurrentIndex(TURN)
        studio.wait(lambda: view.recall.hits)
        assert (view.recall.embeddings.embed.text(), server.requests) == ("Use similarity", [])
    assert len(studio.library.all(Embedding)) == 1
    assert EmbeddingSettings.load().address == server.address
    for folder, secret in (
        (studio_home, b"sk-hush"),
        (studio.folder, b"sk-hush"),
        (studio.folder, b"127.0.0.1"),
    ):
        files = [each for each in folder.rglob("*") if each.is_file() and each.suffix != ".lock"]
        assert not any(secret in each.read_bytes() for each in files)


def test_dropped_memories_are_known_by_their_content(studio, tmp_path):
    names = ("saved (1).jsonl", "config.json", "memories of us.jsonl")
    saved, config, chat = (tmp_path / name for name in names)
    saved.write_text('\ufeff{"topic": "plot", "content": "The mill burned."}\r\n', encoding="utf-8")
    config.write_text('{"max": 7}')
    chat.write_text('{"role": "user", "content": "Hi"}\n{"role": "assistant", "content": "Ho"}\n')
    studio.open([])
    studio.drop(config, saved, chat)
    studio.settle()
    view = studio.story_view("Memories")
    assert (view.isVisible(), view.board.fill.text(), listed(view)) == (True, "1 / 7", ["The mill burned."])
    assert studio.session.resolved.chat.name == "memories of us"


def test_the_board_opens_at_its_top(studio):
    view = open_view(studio)
    facts = [memories.Fact("two", "plot", f"Fact {number}") for number in range(40)]
    studio.session.apply(memories.store_all(studio.library, "s", facts))
    view.table.scrollToBottom()
    view.tabs.setCurrentIndex(BOARD)
    assert listed(view)[view.table.rowAt(0)] == "Fact 39"


def test_the_story_can_change_before_recall_has_begun(studio):
    view = open_view(studio)
    view.recall.refresh()
    studio.trigger("New story")
    studio.show_story_view("Memories")
    studio.settle().wait(lambda: "“Scene 1”" in view.recall.note.text())
    assert recalled(view) == []
