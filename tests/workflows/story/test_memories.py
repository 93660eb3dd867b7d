import json
from dataclasses import replace

import pytest

from studio.common.errors import StudioError
from studio.continuity.memories.memory_list import ListSettings, at_risk, by_recency
from studio.continuity.records import Memory, Scene, Story
from studio.project.edit import Edit
from studio.project.library import Library
from studio.workflows.story.memories import memories, memory_files, memory_lore, memory_recall
from tests.support.world import chat_records

LINES = [
    {
        "id": "mb",
        "topic": "weather",
        "content": "灯塔 stands\u2028tall.",
        "time": "2031-03-04T05:06:07.089Z",
        "used": "2031-03-05T00:00:00.000Z",
        "pin": [1],
    },
    {
        "id": "ma",
        "topic": "plot",
        "content": "Ada left.",
        "time": "2031-03-01T00:00:00.000Z",
        "used": "2031-03-02T00:00:00.000Z",
        "updated": "2031-03-02T00:00:00.000Z",
    },
]
FILE = "".join(json.dumps(each, ensure_ascii=False, separators=(",", ":")) + "\n" for each in LINES)


class Shelf(Library):
    def apply(self, edit):
        self.apply_change(self.change_for(edit))

    def store(self, *texts, topic="general"):
        for text in texts:
            self.apply(memories.store(self, "s", None, topic, text))

    def named(self, text):
        return next(each for each in self.all(Memory) if each.text == text)

    def take_in(self, path):
        file = memory_files.read(path, "s")
        self.apply(memory_files.take_in(self, self.get(Story, "s"), file)[0])
        return [str(each) for each in file.notices]

    @property
    def order(self):
        return " ".join(each.text for each in by_recency(self.all(Memory)))


@pytest.fixture
def shelf():
    return Shelf([ListSettings(capped=True, cap=5).stored_in(Story(id="s", name="S"))])


def test_the_least_recently_used_is_forgotten_and_can_come_back(shelf):
    shelf.store(*"ABCDE")
    shelf.store(" A ", topic="plot")
    assert (shelf.order, shelf.named("A").topic) == ("A E D C B", "general")
    assert at_risk(shelf.all(Memory), 5)[0].text == "B"
    assert at_risk(shelf.all(Memory), 7) == []
    shelf.store("F")
    assert (shelf.order, shelf.named("B").archived) == ("F A E D C", True)
    shelf.apply(memories.touch(shelf, [shelf.named("B")]))
    shelf.apply(memories.touch(shelf, [shelf.named("D"), shelf.named("E")]))
    assert shelf.order == "E D B F A"
    shelf.apply(memories.update(shelf, shelf.named("A"), text="a"))
    shelf.store("C")
    assert (shelf.order, len(shelf.all(Memory))) == ("C a E D B", 6)
    with pytest.raises(StudioError, match="needs some text"):
        shelf.store(" ")


def test_search_finds_text_topics_and_labels_but_no_part_of_an_id(shelf):
    shelf.store("Ada left", topic="plot")
    shelf.store("Rain")
    listed = memories.memory_list(shelf, "s")
    assert listed.search("m") == []
    for query in ("ADA", "plot", "剧情"):
        assert [each.text for each in listed.search(query, touch=False)] == ["Ada left"]
    assert listed.save() == []
    listed.search("ada")
    assert listed.kept[0].text == "Ada left"


def test_a_models_memory_becomes_the_users_when_edited(shelf):
    scene = Scene(id="one", story_id="s", name="One", text="Ada leaves.")
    shelf.apply(Edit("", [scene]))
    shelf.apply(memories.store(shelf, "s", "one", "plot", "Ada left.", model="m", passage="leaves"))
    shelf.apply(Edit("", [replace(scene, text="Ada stays.")]))
    assert shelf.storyline("s").is_stale(shelf.named("Ada left."), "one")
    shelf.apply(memories.update(shelf, shelf.named("Ada left."), text="Ada stayed."))
    memory = shelf.named("Ada stayed.")
    assert (memory.model, memory.passage, shelf.storyline("s").is_stale(memory, "one")) == ("", "", False)


def test_a_turn_knows_only_the_scenes_that_are_over(shelf):
    scenes = [
        Scene(
            id=f"c{n}",
            place=n,
            story_id="s",
            name="",
            chat_id="day",
            first_message_id=f"m{2 * n}",
            last_message_id=f"m{2 * n + 1}",
        )
        for n in range(2)
    ]
    shelf.apply(Edit("", [*chat_records("a", "b", "c", "d"), *scenes]))
    question = memory_recall.for_turn(shelf.storyline("s"), shelf.transcript("day").messages, "m2")
    known = [question.allowed(Memory(story_id="s", text="x", scene_id=each)) for each in (None, "c0", "c1")]
    assert (question.text, known) == ("a\nb\nc", [True, True, False])


def test_keys_leave_out_the_speakers(shelf):
    for text, keys in (("Ren hid it at Gull Point.", ["Gull Point"]), ("Ren has a compass.", ["compass"])):
        assert memory_lore.keys_for(shelf, Memory(story_id="s", text=text), ["Ren"]) == keys


@pytest.mark.parametrize(
    "data",
    [
        FILE.encode(),
        FILE.replace("05T00:00:00.000Z", "05 05:30:00+05:30").encode(),
        FILE.replace("\n", "\r\n\r\n").encode("utf-16"),
        json.dumps(LINES[::-1], indent=2).encode("utf-8-sig"),
    ],
)
def test_files_come_back_as_they_were(shelf, tmp_path, data):
    (tmp_path / "memories.jsonl").write_bytes(data)
    (tmp_path / "config.json").write_text('{"max": "12.9", "autoShow": false, "theme": "dark"}')
    for _ in range(2):
        assert shelf.take_in(tmp_path / "memories.jsonl") == []
    files, _ = memory_files.files_for(shelf, shelf.get(Story, "s"))
    assert files["memories.jsonl"].decode() == FILE
    assert json.loads(files["config.json"]) == {"max": 12, "autoShow": False, "theme": "dark"}


@pytest.mark.parametrize("config", ['{"max": 4}', '{"max": 1001, "autoShow": 0}', '{"max": "x"}', "{", "[]"])
def test_bad_lines_and_caps_are_reported(shelf, tmp_path, config):
    path = tmp_path / "memories.jsonl"
    path.write_text('{"content": "A"}\n{"id": 1}\n{"content": "cut')
    (tmp_path / "config.json").write_text(config)
    lines, cap = shelf.take_in(path)
    assert "“line 2”, “line 3”" in lines
    assert "cap is 80" in cap
    assert (shelf.order, ListSettings.of(shelf.get(Story, "s"))) == ("A", ListSettings(True, 80, True))
    path.write_text("Dear diary")
    with pytest.raises(StudioError, match=r"memories\.jsonl: no line is a memory"):
        shelf.take_in(path)


@pytest.mark.parametrize("shape", ["```json\n{}\n```", "[\n{}\n]", "// saved\n{}", '{{"id": "m1"}}\n{}'])
def test_a_file_of_memories_is_known_whatever_stands_before_the_first(tmp_path, shape):
    path = tmp_path / "saved.jsonl"
    path.write_text(shape.format('{"topic": "plot", "content": "It burned."}'))
    assert memory_files.set_apart([path]) == ([path], [])
    assert [each.text for each in memory_files.read(path, "s").memories] == ["It burned."]
