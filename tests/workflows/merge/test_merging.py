import json
import random
from dataclasses import replace

import pytest

from studio.formats.terva.entry import ENCODING_ERROR
from studio.lore import fields
from studio.lore.book import Book, Folder
from studio.lore.card import Card
from studio.lore.entry import Entry
from studio.project.library import Library
from studio.project.project import Project
from studio.workflows.files import exporting, reimport
from studio.workflows.files.digests import ContentDigests
from studio.workflows.files.importing import plan_import, read_for_import
from studio.workflows.merge.book_diff import Part, compare
from studio.workflows.merge.entry_matching import pair_entries
from studio.workflows.merge.merging import merge
from studio.workflows.merge.text_diff import DiffMark, entry_changes, word_diff
from studio.workflows.tree import arranging
from studio.workflows.tree.arranging import TreePosition
from studio.workflows.write.writing import set_book_notes, set_field
from tests.support.world import (
    applied,
    entry,
    mill_records,
    outline,
    write_card,
    write_json,
    write_world_info,
)


def lore(title, **more):
    return {"comment": title, "key": [title.lower()], "content": f"{title} {title}s {title}ish.", **more}


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "test.lore") as made:
        yield made


def bring_in(project, path):
    project.apply(plan_import(project.library, read_for_import(path)).edit)


def review(project, path):
    update = reimport.find_update(project, read_for_import(path))
    return update, update.compare()


def advice(both):
    return {row.title: (row.status, row.caution) for row in both.differences if row.part is Part.ENTRY}


def named(project, title):
    return next(each for each in project.library.all(Entry) if each.label == title)


def rewrite(project, title, text):
    project.apply(set_field([named(project, title)], fields.CONTENT, text))


def export(project, format_name, path):
    book, card = project.library.all(Book)[0], next(iter(project.library.all(Card)), None)
    plan = exporting.plan_export(project.library, book.id, card and card.id, format_name, path)
    link, _ = plan.write(plan.render())
    project.apply(exporting.remember_export(project.library, link), undoable=False)
    return json.loads(path.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("before", "after", "marked"),
    [
        ("The old grey mill turns.", "The new red mill turns.", "The [old grey]{new red} mill turns."),
        ("水車は古い。", "水車は新しい。", "水車は[古]{新し}い。"),
        ("cafe\u0301 👩‍🌾", "cafe 👩‍🍳", "[cafe\u0301 👩‍🌾]{cafe 👩‍🍳}"),
        ("", "a\nb", "{a\nb}"),
        ("a b. " * 9000, "a b. " * 9000 + "c.", "a b. " * 8999 + "a b.[ ]{ c.}"),
    ],
    ids=range(5),
)
def test_word_diff(before, after, marked):
    forms = {DiffMark.SAME: "%s", DiffMark.DELETED: "[%s]", DiffMark.INSERTED: "{%s}"}
    assert "".join(forms[mark] % text for mark, text in word_diff(before, after)) == marked


def test_entries_line_up_though_renumbered_renamed_and_reworded():
    mine = [
        entry("Wheel", 0, content="The great wheel turns below the weir all winter."),
        entry("水車", 1, content="古い水車は冬のあいだ堰の下で回りつづける。"),
        entry("Oda", 2, content="She keeps the mill."),
        entry("Mine", 3, content="Written here."),
    ]
    theirs = [
        entry("粉ひき場", 0, content="古い水車は夏のあいだ堰の下で回りつづける。"),
        replace(entry("Oda", 1, content="Quite another text."), id="Oda 2"),
        entry("Millwheel", 2, content="The great wheel turns below the weir all summer."),
        entry("Theirs", 3, content="From elsewhere."),
    ]
    paired = {key: each.id for key, each in pair_entries(mine, theirs).items()}
    assert paired == {"粉ひき場": "水車", "Oda 2": "Oda", "Millwheel": "Wheel"}


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("format_name", ["world-info", "card-v2"])
def test_after_taking_everything_an_export_is_the_file(project, tmp_path, seed, format_name):
    dice = random.Random(seed)

    def version():
        titles = dice.sample(["Ash", "Birch", "Cedar", "Dock", "Elm", "Fir"], 5)
        uids = dice.sample(range(8), 5)
        extras = [{}, {"content": f"Anew {dice.random()}"}, {"odd": dice.random()}, {"sticky": None}]
        if format_name == "card-v2":
            rows = [
                {"id": u, "keys": [t], "content": t, **dice.choice(extras)}
                for u, t in zip(uids, titles, strict=True)
            ]
            document = json.loads(write_card(tmp_path / "Wood.json", "Oda", *rows).read_text())
            document["data"]["description"] = dice.choice("ab")
            document["data"]["character_book"] |= {"name": dice.choice("cd"), "scan_depth": dice.randrange(2)}
        else:
            shown = dice.sample(range(5), 5)
            rows = {
                str(uid): lore(title, uid=uid, displayIndex=at) | dice.choice(extras)
                for uid, title, at in zip(uids, titles, shown, strict=True)
            }
            document = {"entries": rows, "unknown": dice.randrange(2)}
        return write_json(tmp_path / "Wood.json", document)

    bring_in(project, version())
    before = {each.id: each for each in project.library.everything()}
    newer = version()
    update, both = review(project, newer)
    project.apply(update.edit(project.library, both, both.differences))
    assert not review(project, newer)[1].differences
    assert sum(each.id in before for each in project.library.all(Entry)) >= 4
    project.undo()
    assert {each.id: each for each in project.library.everything()} == before
    project.redo()
    assert export(project, format_name, tmp_path / "out.json") == json.loads(newer.read_text())


def test_own_work_is_never_suggested_for_overwriting(project, tmp_path):
    path = write_world_info(tmp_path / "Wood.json", *map(lore, ["Ash", "Birch", "Cedar", "Dock", "Elm"]))
    bring_in(project, path)
    rewrite(project, "Birch", "Mine")
    rewrite(project, "Cedar", "Mine too")
    project.apply(arranging.delete_nodes(project.library, [named(project, "Dock")]))
    for edition in ("Second", "Third"):  # declining once does not make the entry the file's
        changed = [lore(title, content=f"{edition} {title}") for title in ("Ash", "Birch")]
        update, both = review(
            project, write_world_info(path, *changed, *map(lore, ["Cedar", "Dock", edition]))
        )
        rows = advice(both)
        assert (rows["Ash"], rows[edition]) == (("Changed", ""), ("Added", ""))
        assert [rows[title][1] for title in ("Birch", "Cedar", "Dock", "Elm")] == [
            reimport.EDITED, reimport.OLDER, reimport.DELETED, reimport.ONLY_HERE,
        ]  # fmt: skip
        project.apply(
            update.edit(project.library, both, [row for row in both.differences if row.is_suggested])
        )
    entries = project.library.all(Entry)
    assert [each.get(fields.CONTENT) for each in entries[:3]] == ["Third Ash", "Mine", "Mine too"]
    assert len({each.uid for each in entries}) == len(entries) == 6


def test_what_was_exported_may_be_changed_by_its_file(project, tmp_path):
    bring_in(project, write_world_info(tmp_path / "Wood.json", lore("Ash"), lore("Birch")))
    rewrite(project, "Ash", "Before the export")
    document = export(project, "world-info", tmp_path / "out.json")
    rewrite(project, "Birch", "After the export")
    for each in document["entries"].values():
        each["content"] += ", and more"
    _, both = review(project, write_json(tmp_path / "out.json", document))
    assert advice(both) == {"Ash": ("Changed", ""), "Birch": ("Changed", reimport.EDITED)}


def test_a_book_is_known_by_its_entries_and_duplicates_are_noticed(project, tmp_path):
    def read(name, *titles):
        return read_for_import(write_world_info(tmp_path / f"{name}.json", *map(lore, titles)))

    bring_in(project, read("Wood", "Ash", "Birch", "Cedar").path)
    assert reimport.find_update(project, read("Wood v2", "Fir", "Ash", "Birch")).mine.book.name == "Wood"
    assert reimport.find_update(project, other := read("Town", "Ash", "Inn", "Well")) is None
    assert (
        reimport.duplicates_in(project.library, other)
        == "1 of its entries repeats text that is already in “Wood”."
    )
    assert "identical to those of “Wood”" in reimport.duplicates_in(
        project.library, read("B", "Cedar", "Ash", "Birch")
    )


def test_a_former_state_is_restored_whole_without_robbing_another_book():
    library = Library(mill_records())
    former, record = library.lorebook("mill"), library.record
    applied(library, arranging.add_folder(library, TreePosition("mill"), "Later"))
    later = library.all(Folder)[-1]
    applied(library, arranging.move_nodes(library, [record("Wheel")], TreePosition("mill", later.id)))
    applied(library, arranging.move_nodes(library, [record("Family")], TreePosition("town")))
    applied(library, arranging.add_entry(library, TreePosition("mill", later.id), title="New"))
    applied(library, arranging.rename(record("People"), "Folk"))
    applied(library, arranging.rename(record("mill"), "Renamed"))
    both = compare(library.lorebook("mill"), former)
    applied(library, merge(library, both, both.differences, "restore"))
    assert outline(library) == outline(Library(mill_records()))
    assert outline(library, "town") == ["Market", {"Family": ["Pim"]}]
    assert not compare(library.lorebook("mill"), former).differences


def test_a_name_and_uids_alone_do_not_make_another_version(project, tmp_path):
    def update(write, *contents):
        return reimport.find_update(
            project, read_for_import(write(tmp_path / "new" / "Notes.json", *contents))
        )

    (tmp_path / "new").mkdir()
    bring_in(project, write_world_info(tmp_path / "Notes.json", lore("Ash"), lore("Birch")))
    assert update(write_world_info, lore("Inn"), lore("Well")) is None
    assert update(write_world_info, lore("Ash", content="Rewritten."), lore("Well")) is not None

    bring_in(project, write_card(tmp_path / "Oda.json", "Oda", {"keys": ["mill"], "content": "It grinds."}))
    card = json.loads((tmp_path / "Oda.json").read_text(encoding="utf-8"))
    card["data"]["character_book"]["entries"][0] |= {"keys": ["ship"], "content": "It sails."}
    assert update(write_json, card) is not None
    card["data"] |= {"description": "A pirate.", "first_mes": "Ahoy."}
    assert update(write_json, card) is None


def test_a_change_of_keys_marks_only_the_keys_that_changed():
    keys, text = entry_changes({"keys": ["ash", "elm"]}, {"keys": ["ash", "elm", "oak"]})
    assert keys.is_prose and text.is_prose
    assert word_diff(keys.before, keys.after) == [(DiffMark.SAME, "ash, elm"), (DiffMark.INSERTED, ", oak")]


def test_a_uid_does_not_pair_entries_of_books_that_share_nothing():
    mine = entry("The curate", 0, content="He rings the bell in the morning.")
    assert pair_entries([mine], [entry("The bees", 0, content="They swarm in the orchard.")]) == {}


def test_a_merge_keeps_the_notes_that_the_file_lacks(project, tmp_path):
    path = write_world_info(tmp_path / "River.json", lore("Weir"))
    bring_in(project, path)
    project.apply(set_field([named(project, "Weir")], fields.NOTES, "Ask Odo"))
    project.apply(set_book_notes(project.library.all(Book)[0], "Unfinished"))
    update, both = review(project, write_world_info(path, lore("Weir", content="New.")))
    assert [each.summary for each in both.differences if each.part is not Part.DETAILS] == ["Text"]
    project.apply(update.edit(project.library, both, both.differences))
    weir, (book,) = named(project, "Weir"), project.library.all(Book)
    assert [weir.get(fields.CONTENT), weir.get(fields.NOTES), book.values["notes"]] == [
        "New.",
        "Ask Odo",
        "Unfinished",
    ]


def test_an_export_repairs_a_lore_file_that_terva_skipped(project, tmp_path):
    (tmp_path / "lore").mkdir()
    (tmp_path / "lore/weir.md").write_text("---\nname: Weir\nkeys: [weir]\n---\nOld.\n", encoding="utf-8-sig")
    bring_in(project, tmp_path / "lore")
    library = project.library
    assert named(project, "Weir").values[ENCODING_ERROR]
    plan = exporting.plan_export(library, library.all(Book)[0].id, None, "terva", tmp_path / "lore")
    link, _ = plan.write(plan.render())
    project.apply(exporting.remember_export(library, link), undoable=False)
    assert not named(project, "Weir").values[ENCODING_ERROR]
    assert not exporting.has_changed_since(library, link, ContentDigests())
