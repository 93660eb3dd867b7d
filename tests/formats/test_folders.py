from dataclasses import replace

import pytest

from studio.lore.book import Book, Folder, Lorebook
from studio.lore.entry import Entry, new_entry_values
from tests.formats.making import BOOK_FORMATS, book_of, outline, read, rendered, said, world, world_entry


def harbor(enabled=True):
    def entry(uid, title, folder, place, **values):
        values = new_entry_values() | {"title": title} | values
        return Entry(book_id="b", folder_id=folder, place=place, uid=uid, values=values)

    folders = (
        Folder(id="ships", book_id="b", name="Ships", place=1, enabled=False),
        Folder(id="wrecks", book_id="b", folder_id="ships", name="Wrecks / old", place=0.5),
        Folder(id="empty", book_id="b", name="Empty", place=2),
    )
    entries = (
        entry(0, "Quay", None, 3),
        entry(1, "Verity", "wrecks", 0),
        entry(2, "Gull", "ships", 0, disabled=True),
        entry(3, "Tide", None, 0),
        entry(4, "Tern", "ships", 1),
    )
    return Lorebook(Book(id="b", name="Harbor", enabled=enabled), entries, folders)


def switches(document):
    return {entry["comment"]: not entry["disable"] for entry in document["entries"].values()}


@pytest.mark.parametrize("to", BOOK_FORMATS)
@pytest.mark.parametrize("enabled", [True, False])
def test_the_tree_and_its_switches_survive(to, enabled):
    document = rendered(harbor(enabled), to)
    contents = read(document)
    assert outline(contents.lorebooks[0]) == outline(harbor())
    assert contents.lorebooks[0].book.enabled is enabled
    assert not contents.notices


def test_what_is_shut_off_is_exported_as_disabled():
    assert [name for name, on in switches(rendered(harbor(), "world-info")).items() if on] == ["Tide", "Quay"]
    assert not any(switches(rendered(harbor(enabled=False), "world-info")).values())


def test_switching_a_folder_on_again_restores_each_entry():
    lorebook = book_of(rendered(harbor(), "world-info"))
    lorebook = replace(lorebook, folders=tuple(replace(folder, enabled=True) for folder in lorebook.folders))
    assert [name for name, on in switches(rendered(lorebook, "world-info")).items() if not on] == ["Gull"]


def test_without_folders_no_mark_is_left():
    lorebook = book_of(rendered(harbor(), "world-info"))
    flat = Lorebook(lorebook.book, tuple(replace(entry, folder_id=None) for entry in lorebook.entries))
    assert "lore_studio" not in str(rendered(flat, "world-info"))


def test_an_entry_switched_on_in_sillytavern_is_on():
    document = rendered(harbor(), "world-info")
    document["entries"]["1"]["disable"] = False
    contents = read(document)
    assert switches(rendered(contents.lorebooks[0], "world-info")) == switches(document)
    assert "Verity" in said(contents)


def test_entries_added_and_deleted_in_sillytavern():
    document = rendered(harbor(), "world-info")
    document["entries"]["1"] = world_entry(1, comment="New", displayIndex=9)
    del document["entries"]["4"]
    assert [(depth, name) for depth, name, _ in outline(book_of(document))] == [
        (0, "Tide"), (0, "Ships/"), (1, "Gull"), (1, "Wrecks / old/"), (0, "Empty/"), (0, "Quay"), (0, "New"),
    ]  # fmt: skip


def test_folders_survive_sillytaverns_import_of_a_card():
    document = rendered(harbor(), "world-info")
    del document["extensions"]
    document["originalData"] = rendered(harbor(), "character-book")
    lorebook = book_of(document)
    assert outline(lorebook) == outline(harbor())
    assert rendered(lorebook, "world-info") == document


@pytest.mark.parametrize(
    "folders",
    [
        [{"id": 1, "parent": 2}, {"id": 2, "parent": 1}],
        [{"id": 3, "parent": 1}, {"id": 1, "parent": 1}],
        [{"id": 1, "parent": 9, "name": 5, "place": "x"}],
        [{"id": 1, "place": 1e300}, {"id": 1}, None, {}],
        [{"id": number, "parent": number - 1 or None} for number in range(1, 500)],
        "none",
    ],
)
def test_damaged_folders_never_hide_an_entry(folders):
    entry = world_entry(extensions={"lore_studio": {"folder": 1}})
    contents = read(world(entry, extensions={"lore_studio": {"folders": folders}}))
    lorebook = contents.lorebooks[0]
    assert len(list(lorebook.walk())) == 1 + len(lorebook.folders)
    assert "folders was damaged" in said(contents)
