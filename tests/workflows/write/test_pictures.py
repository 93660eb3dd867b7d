from dataclasses import replace

import pytest

from studio.formats import registry
from studio.formats.cards.assets import assets_of
from studio.formats.cards.cover import make_cover
from studio.lore import fields
from studio.lore.card import Card, Persona, Picture
from studio.lore.entry import Entry
from studio.project.edit import Edit
from studio.project.project import Project, read_project
from studio.project.records import Snapshot
from studio.workflows.files.exporting import plan_export
from studio.workflows.files.importing import plan_import, read_for_import
from studio.workflows.history import snapshots
from studio.workflows.history.restoring import read_with_parents, restore_deleted
from studio.workflows.merge.book_diff import Cards, compare
from studio.workflows.merge.merging import merge
from studio.workflows.tree import arranging
from studio.workflows.write import cards_and_personas
from studio.workflows.write.pictures import set_picture
from tests.support.world import mill_records

RED, BLUE = make_cover("red"), make_cover("blue")


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "p.lore", [*mill_records(), Persona(id="Ren", name="Ren")]) as made:
        give(made, "Oda", RED)
        yield made


def give(project, name, data):
    project.apply(set_picture(project.library, project.library.record(name), data))


def shown(library, name):
    picture = library.find(Picture, library.record(name).picture_id)
    return picture and picture.data


def take_all(project, both):
    project.apply(merge(project.library, both, both.differences, "merge"))


def test_copies_share_one_picture_and_change_it_apart(project):
    library = project.library
    give(project, "Ren", RED)
    entry = project.apply(arranging.duplicate_nodes(library, [library.record("Oda")])).pairs[0][1]
    persona = project.apply(cards_and_personas.duplicate(library, library.record("Ren"))).pairs[0][1]
    assert len(library.all(Picture)) == 1
    give(project, "Oda", None)
    give(project, "Ren", BLUE)
    stored = read_project(project.path)
    assert [shown(stored, each) for each in ("Oda", "Ren", entry.id, persona.id)] == [None, BLUE, RED, RED]
    project.undo()
    assert shown(library, "Ren") == RED


def test_a_picture_is_kept_while_something_deleted_can_bring_it_back(project):
    give(project, "Pim", BLUE)
    give(project, "Pim", None)
    project.apply(arranging.delete_nodes(project.library, [project.library.record("Oda")]))
    project.close()
    with Project(project.path) as again:
        assert [each.data for each in again.library.all(Picture)] == [RED]
        (deletion,) = again.deleted()
        again.apply(restore_deleted(again.library, deletion, read_with_parents(again.path, deletion, [])))
        assert shown(again.library, "Oda") == RED
        again.apply(arranging.delete_nodes(again.library, [again.library.record("Oda")]))
        again.delete_for_good(again.deleted())
    assert read_project(project.path).all(Picture) == []


def test_a_snapshot_brings_pictures_back_after_a_restart(project):
    project.apply(snapshots.snapshot_edit(project.library.lorebook("mill"), "First"))
    give(project, "Oda", None)
    give(project, "Pim", BLUE)
    project.close()
    with Project(project.path) as again:
        both = compare(
            again.library.lorebook("mill"), snapshots.unpack_snapshot(again.library.all(Snapshot)[0])
        )
        assert [(each.title, each.changes[-1].label) for each in both.differences] == [
            ("Oda", "Picture"),
            ("Pim", "Picture"),
        ]
        take_all(again, both)
        assert (shown(again.library, "Oda"), shown(again.library, "Pim")) == (RED, None)


def exported(project, format_name, path, card_id=None):
    plan = plan_export(project.library, "mill", card_id, format_name, path)
    return [notice for notice in plan.write(plan.render())[1] if "pictures of entries" in notice.text]


def test_a_file_without_pictures_says_so_and_takes_none_away(project, tmp_path):
    (notice,) = exported(project, "world-info", tmp_path / "m.json")
    assert "Oda" in str(notice)
    project.apply(Edit("", [project.library.record("Oda").with_value(fields.CONTENT, "New.")]))
    take_all(
        project,
        compare(project.library.lorebook("mill"), registry.read_file(tmp_path / "m.json").lorebooks[0]),
    )
    assert (project.library.record("Oda").get(fields.CONTENT), shown(project.library, "Oda")) == (
        "About Oda.",
        RED,
    )


@pytest.mark.parametrize("card_id", [None, "card"])
def test_charx_carries_the_pictures_of_entries_with_one_title(project, tmp_path, card_id):
    library = project.library
    project.apply(Edit("", [Card(id="card", values={"name": "Ada"}, book_id="mill")]))
    give(project, "card", RED)
    project.apply(Edit("", [library.record("Pim").with_value(fields.TITLE, "Oda")]))
    give(project, "Pim", BLUE)
    assert exported(project, "charx", tmp_path / "m.charx", card_id) == []
    file = read_for_import(tmp_path / "m.charx")
    with Project.create(tmp_path / "other.lore") as other:
        other.apply(plan_import(other.library, file).edit)
        found = {each.get(fields.CONTENT): shown(other.library, each.id) for each in other.library.all(Entry)}
        assert {text: data for text, data in found.items() if data} == {"About Oda.": RED, "About Pim.": BLUE}
        (card,) = other.library.all(Card)
        assert [each["type"] for each in assets_of(card)] == ["icon"] * bool(card_id)

    project.apply(Edit("", [replace(library.record("Pim"), picture_id=None)], [Picture.shared(BLUE)]))
    cards = Cards(library.record("card"), file.contents.cards[0], None, None, file.contents.pictures)
    take_all(project, compare(library.lorebook("mill"), file.contents.lorebooks[0], cards))
    assert shown(library, "Pim") == BLUE
