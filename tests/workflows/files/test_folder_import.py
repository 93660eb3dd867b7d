import json

import pytest

from studio.lore.card import Card
from studio.project.library import Library
from studio.workflows.files.folder_import import FolderImport, are_many
from tests.formats.making import PICTURE, card, picture_with, text_chunk, world, world_entry

LORE_FILE = b"---\nkeys: [mill]\n---\nIt grinds."


def filled(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
    return folder


def test_what_is_imported_what_fails_and_what_is_passed_over(tmp_path):
    files = {
        "Mill.json": world(world_entry()),
        "z/ada.JSON": json.dumps(card(extensions={"world": "Mill"})).encode("utf-16"),
        "z/download": picture_with(text_chunk("chara", card(name="Bo"))),
        "z/cut.json": b'{"spec": "chara',
        "z/joy.png": PICTURE,
        "z/._ada.json": b"\0\5\26\7",
        "settings.json": {"theme": "dark"},
        "Thumbs.db": b"\xd0\xcf",
        ".git/old.json": card(),
    }
    job = FolderImport([filled(tmp_path, files)])
    library = Library(job.run([]).put)
    assert job.summary == (
        "Imported 2 cards and 1 book. 1 file failed. Ignored 4 files with no card, book or chat."
    )
    assert job.failures[0].startswith("z/cut.json: ")
    assert [library.get(Card, each.owner_id).name for each in library.bindings()] == ["Ada"]
    again = FolderImport([tmp_path])
    assert (again.run(library.everything()).put, len(again.known)) == ([], 3)


@pytest.mark.parametrize(
    ("files", "as_lore"),
    [
        ({"ships/mill.md": LORE_FILE, "map.png": PICTURE}, True),
        ({".terva/lore/mill.md": LORE_FILE, "package.json": {}}, True),
        ({"ada.json": card(), "README.md": b"Cards", "notes.md": b"---\ntitle: Mine\n---"}, False),
    ],
)
def test_a_folder_of_terva_lore_is_one_book(tmp_path, files, as_lore):
    assert are_many([filled(tmp_path, files)]) != as_lore


def test_spreadsheets_in_a_folder_are_read_and_a_broken_one_is_named(tmp_path):
    files = {"README.md": b"Lore", "a.CSV": b"Keys;Text\nmill;It grinds.", "b.csv": b'Keys,Text\ndam,"It'}
    assert are_many([filled(tmp_path, files)])
    job = FolderImport([tmp_path])
    job.run([])
    assert job.summary.startswith("Imported 1 book. 1 file failed.")
    assert job.failures[0].startswith("b.csv: line 2")
