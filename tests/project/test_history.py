import random
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from studio.common.errors import StudioError
from studio.continuity.records import StateChange
from studio.lore import fields
from studio.lore.book import Book, Folder
from studio.lore.card import Card, Persona, Picture
from studio.lore.chat import Chat, Message
from studio.lore.entry import Entry
from studio.lore.tiers import Binding, Tier
from studio.project.edit import Edit
from studio.project.history import entry_versions
from studio.project.project import Project
from studio.workflows.history import snapshots
from studio.workflows.history.restoring import read_with_parents, restore_deleted
from studio.workflows.merge.book_diff import compare
from studio.workflows.merge.merging import merge
from studio.workflows.simulate import chats
from studio.workflows.story.ledger.ledger_entities import delete_entity
from studio.workflows.story.stories import delete_scene
from studio.workflows.tree import arranging, books
from studio.workflows.tree.arranging import TreePosition
from studio.workflows.write import cards_and_personas
from studio.workflows.write.writing import set_field
from tests.continuity.ledgers import VOYAGE, contents_of
from tests.support.world import chat_records, entry, mill_records, outline

WEIR = "It holds the river back."
CAST = [
    Picture(id="face", data=b"\x89PNG\x00\xff"),
    Card(id="oda", values={"name": "Oda"}, book_id="mill", picture_id="face"),
    Binding(id="mill-oda", book_id="mill", tier=Tier.CHARACTER, owner_id="oda"),
    Persona(id="ren", name="Ren \ud83d"),
    Chat(id="night", name="Night", card_id="oda", persona_id="ren"),
]


class Desk:
    """A project, and a clock that moves only when told to."""

    def __init__(self, path):
        self.now = 1e9
        self.project = Project.create(path, [*mill_records(), *chat_records("Hi", "Ho"), *CAST])

    @property
    def library(self):
        return self.project.library

    def time(self):
        return self.now

    def restart(self):
        self.project.close()
        self.project = Project(self.project.path)

    def write(self, *texts, to="Weir"):
        for text in texts:
            self.now += 0.1
            self.project.apply(set_field([self.library.get(Entry, to)], fields.CONTENT, text))

    def versions(self, name="Weir"):
        return entry_versions.read_versions(self.project.path, self.library.get(Entry, name))[::-1]

    def texts(self, name="Weir"):
        return [each.values["content"] for each in self.versions(name)]

    def delete(self, *names):
        self.project.apply(arranging.delete_nodes(self.library, map(self.library.record, names)))

    def listed(self):
        return [each.title for each in self.project.deleted()]

    def restore(self, title):
        found = self.project.deleted()
        deletion = next(each for each in found if each.title == title)
        deleted_part = read_with_parents(self.project.path, deletion, found)
        self.project.apply(restore_deleted(self.library, deletion, deleted_part))


@pytest.fixture
def desk(tmp_path, monkeypatch):
    made = Desk(tmp_path / "mill.lore")
    monkeypatch.setattr(entry_versions, "time", made)
    yield made
    made.project.close()


def typed(start, more):
    return [start + more[:length] for length in range(1, len(more) + 1)]


def test_a_burst_is_one_version_and_a_pause_ends_it(desk):
    desk.write(*typed(WEIR, " Mots"), f"{WEIR} Mo", *typed(f"{WEIR} Mo", "stly."))
    desk.now += entry_versions.PAUSE_SECONDS
    desk.write(*typed(f"{WEIR} Mostly.", " Yes."))
    desk.restart()
    assert desk.texts() == [WEIR, f"{WEIR} Mostly.", f"{WEIR} Mostly. Yes."]


def test_text_erased_in_the_middle_of_a_burst_is_kept(desk):
    long = "A sentence that took some thought to find."
    desk.write(*typed("", "Short"), *typed("", long))
    desk.write(*typed("", long)[::-1], "")
    assert desk.texts() == [WEIR, "Short", long, ""]


def test_undone_text_is_kept_and_moves_make_no_version(desk):
    desk.write("Undone")
    desk.project.undo()
    desk.write("Other")
    desk.project.apply(
        arranging.move_nodes(desk.library, [desk.library.record("Weir")], TreePosition("town"))
    )
    assert desk.texts() == [WEIR, "Undone", WEIR, "Other"]


def test_every_state_comes_back_exactly(desk, monkeypatch):
    monkeypatch.setattr(entry_versions, "SHARED_ROW_SIZE", 2)
    dice = random.Random(4)
    states = {each.id: [each.values] for each in desk.library.all(Entry)}

    def altered(record):
        text, at = record.get(fields.CONTENT), dice.randrange(30)
        values = {
            **record.values,
            "content": text[:at] + dice.choice(["水", "\ud800", "aa", ""]) + text[at + 1 :],
        }
        values[dice.choice(["order", "sticky", "content", "unknown"])] = dice.choice([None, "", "5"])
        values.pop(dice.choice(["order", "unknown", "content", *"abcdef"]), None)
        return replace(record, values=values)

    for _ in range(200):
        if desk.project.undo_stack.done and dice.random() < 0.2:
            desk.project.undo()
        else:
            chosen = dice.sample(desk.library.all(Entry), dice.choice([1, 1, 3, 5]))
            desk.project.apply(Edit("edit", [altered(each) for each in chosen]))
        for each in desk.library.all(Entry):
            states[each.id] += [each.values] * (each.values != states[each.id][-1])
    assert {name: [each.values for each in desk.versions(name)] for name in states} == states


def test_a_long_text_is_stored_once(desk):
    text = random.Random(1).randbytes(5000).hex()
    for number in range(50):
        desk.now += 60
        desk.write(f"{text[:5000]}{number}{text[5000:]}")
    with closing(sqlite3.connect(desk.project.path)) as connection:
        assert connection.execute("SELECT sum(length(data)) FROM history").fetchone()[0] < 2 * len(text)


def test_an_edit_that_fails_leaves_no_trace(desk):
    weir, pim = desk.library.record("Weir"), desk.library.record("Pim")
    broken = replace(weir.with_value(fields.CONTENT, "No"), folder_id="nowhere")
    with pytest.raises(StudioError):
        desk.project.apply(Edit("edit", [broken], [pim], merge_key=("content", "Weir")))
    desk.write("Now")
    assert (desk.texts(), desk.listed()) == ([WEIR, "Now"], [])


@pytest.mark.parametrize("name", ["Weir", "People", "mill", "oda", "ren", "day", "m0"])
def test_anything_deleted_comes_back_whole_after_a_restart(desk, name):
    desk.project.apply(snapshots.snapshot_edit(desk.library.lorebook("mill"), "First"))
    before, doomed = {each.id: each for each in desk.library.everything()}, desk.library.record(name)
    if isinstance(doomed, Entry | Folder):
        desk.delete(name)
    elif isinstance(doomed, Book):
        desk.project.apply(books.delete_book(desk.library, name))
    elif isinstance(doomed, Message):
        desk.project.apply(chats.delete_message(desk.library, doomed))
    elif isinstance(doomed, Chat):
        desk.project.apply(chats.delete_chat(desk.library, doomed))
    else:
        desk.project.apply(cards_and_personas.delete_owner(desk.library, doomed))
    desk.restart()
    desk.restore(*desk.listed())
    assert {each.id: each for each in desk.library.everything()} == before
    assert desk.listed() == []


def test_the_list_follows_undo_and_redo(desk):
    desk.project.apply(Edit("import", [entry("Imported", 9)]))
    desk.project.undo()
    desk.delete("Weir")
    desk.project.undo()
    assert desk.listed() == []
    desk.project.redo()
    desk.restore("Weir")
    desk.project.undo()
    assert desk.listed() == ["Weir"]


def test_writing_survives_undoing_its_entry_away(desk):
    desk.project.apply(Edit("new entry", [entry("New", 9, content="")]))
    desk.write("Precious", to="New")
    desk.project.undo()
    desk.project.undo()
    desk.restore("New")
    assert desk.library.record("New").get(fields.CONTENT) == "Precious"


def test_deleted_parents_come_along_and_taken_uids_give_way(desk):
    desk.delete("Pim")
    desk.project.apply(Edit("new", [entry("Usurper", 2)]))
    desk.project.apply(books.delete_book(desk.library, "mill"))
    desk.restore("Pim")
    assert outline(desk.library) == [{"People": [{"Family": ["Pim"]}]}]
    desk.restore("Mill")
    assert sorted(each.uid for each in desk.library.lorebook("mill").entries) == [0, 1, 2, 3, 4]
    assert (len(desk.library.bindings("mill")), desk.listed()) == (2, [])


def test_deleting_for_good_takes_history_and_older_copies_too(desk):
    desk.write("Secret")
    desk.project.apply(set_field(desk.library.all(Entry), fields.ORDER, 7))
    desk.delete("Weir", "Pim")
    desk.project.undo()
    desk.delete("Pim")
    desk.project.apply(books.delete_book(desk.library, "mill"))
    weir = entry("Weir", 3)
    desk.project.delete_for_good(desk.project.deleted()[:1])
    assert (desk.listed(), len(entry_versions.read_versions(desk.project.path, weir))) == (["Pim"], 1)
    desk.restore("Pim")
    assert (desk.library.get(Book, "mill").name, outline(desk.library)) == ("Restored", ["Pim"])
    assert [each.values["order"] for each in desk.versions("Pim")] == [100, 7]


def test_a_snapshot_that_revives_an_entry_keeps_its_last_text(desk):
    former = desk.library.lorebook("mill")
    desk.write("The last word")
    desk.delete("Weir")
    both = compare(desk.library.lorebook("mill"), former)
    desk.project.apply(merge(desk.library, both, both.differences, "restore"))
    assert desk.texts() == [WEIR, "The last word", WEIR]


@pytest.mark.parametrize("order", [("Night", "Bram"), ("Bram", "Night")])
@pytest.mark.parametrize("step", [1, -1])
def test_no_change_is_lost_between_a_deleted_scene_and_a_deleted_entity(desk, order, step):
    library, story = desk.library, contents_of(*VOYAGE).story
    desk.project.apply(Edit("", story))
    changes = {each.id for each in library.all(StateChange)}
    for name in order:
        doomed = next(each for each in story if getattr(each, "name", "") == name)
        desk.project.apply((delete_scene if name == "Night" else delete_entity)(library, doomed))
    for name in order[::step]:
        if name in desk.listed():
            desk.restore(name)
    assert ({each.id for each in library.all(StateChange)}, desk.listed()) == (changes, [])
