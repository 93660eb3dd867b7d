import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from studio.common.errors import StudioError
from studio.lore import fields
from studio.lore.book import Book
from studio.lore.chat import Chat
from studio.lore.entry import Entry
from studio.project import edit
from studio.project.edit import Edit
from studio.project.project import Project, read_project
from studio.project.records import DeletedMessages
from studio.workflows.samples.sample import sample_records
from studio.workflows.write.writing import set_field
from tests.support.world import entry, mill_records


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "mill.lore", mill_records()) as made:
        yield made


def on_disk(project):
    return {record.id: record for record in read_project(project.path).everything()}


def type_text(project, text):
    project.apply(set_field([project.library.get(Entry, "Oda")], fields.CONTENT, text))


def test_every_kind_of_record_comes_back(tmp_path):
    records = sample_records()
    Project.create(tmp_path / "sample.lore", records).close()
    with Project(tmp_path / "sample.lore") as project:
        assert on_disk(project) == {record.id: record for record in records}


def test_awkward_values_come_back(project):
    awkward = "'); DROP TABLE entries; -- \0 \ud83d 龍 🔔"
    records = [
        Book(id="odd", name=awkward, carried={"big": 2**70, "none": None}),
        replace(entry("Odd", 0, book="odd", content=awkward), uid="7.1", file_key=awkward),
    ]
    project.apply(Edit("add", records))
    assert [on_disk(project)[record.id] for record in records] == records


def test_undo_and_redo_reach_the_disk(project):
    before = on_disk(project)
    project.apply(Edit("mixed", [entry("New", 9), entry("Oda", 1, book="town")], [before["Weir"]]))
    after = on_disk(project)
    assert set(before) ^ set(after) == {"New", "Weir"}
    assert [each.id for each in project.library.lorebook("town").entries] == ["Market", "Oda"]
    project.undo()
    assert on_disk(project) == before
    assert [each.id for each in project.library.lorebook("town").entries] == ["Market"]
    project.redo()
    assert on_disk(project) == after


def test_typing_is_one_step_until_a_pause(project, monkeypatch):
    for text in ("S", "Sh", "She"):
        type_text(project, text)
    monkeypatch.setattr(edit, "TYPING_PAUSE_SECONDS", 0)
    type_text(project, "She grinds")
    texts = []
    while project.undo_stack.done:
        project.undo()
        texts.append(project.library.get(Entry, "Oda").get(fields.CONTENT))
    assert texts == ["She", "About Oda."]


def test_typing_and_deleting_it_again_leaves_no_step(project):
    type_text(project, "About Oda.!")
    type_text(project, "About Oda.")
    assert not project.undo_stack.done


def test_a_refused_edit_changes_nothing_and_the_next_one_works(project):
    before = on_disk(project)
    with pytest.raises(StudioError, match=r"mill\.lore"):
        project.apply(Edit("half good", [entry("Fine", 8), entry("Stray", 9, book="nowhere")]))
    assert (on_disk(project), project.library.record("Fine"), list(project.undo_stack.done)) == (
        before,
        None,
        [],
    )
    type_text(project, "Still works.")
    assert on_disk(project)["Oda"].get(fields.CONTENT) == "Still works."


def test_a_killed_process_loses_nothing_and_frees_the_project(tmp_path):
    path = tmp_path / "mill.lore"
    Project.create(path, mill_records()).close()
    script = (
        "import sys, pathlib\n"
        "from studio.project.project import Project\n"
        "from studio.project.edit import Edit\n"
        "from studio.lore.book import Book\n"
        "project = Project(pathlib.Path(sys.argv[1]))\n"
        "project.apply(Edit('', [Book(id='late', name='Last words')])); print('written', flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script, path], **pipes) as writer:
        assert writer.stdout.readline() == "written\n"
        with pytest.raises(StudioError, match="open in another Lore Studio window"):
            Project(path)
        writer.kill()
    with Project(path) as project:
        assert project.library.get(Book, "late").name == "Last words"


def test_a_closed_project_is_one_file(project, tmp_path):
    type_text(project, "Kept.")
    project.close()
    assert [path.name for path in tmp_path.iterdir()] == ["mill.lore"]


def test_a_copy_holds_the_latest_edit(project, tmp_path):
    type_text(project, "In the copy.")
    name = "copy #1.lore" if sys.platform == "win32" else "copy #1?.lore"  # Windows allows no “?” in a name
    project.save_copy(tmp_path / name)
    with Project(tmp_path / name) as copy:
        assert on_disk(copy) == on_disk(project)
    with pytest.raises(StudioError, match="this is the open project"):
        project.save_copy(project.path)


def test_a_new_project_never_replaces_an_open_one(project):
    with pytest.raises(StudioError, match="open in another"):
        Project.create(project.path)
    assert "Oda" in on_disk(project)


def test_other_files_are_refused_by_name_and_left_alone(project, tmp_path):
    project.close()
    (tmp_path / "text.lore").write_text("Once upon a time. " * 20)
    (tmp_path / "empty.lore").touch()
    with closing(sqlite3.connect(tmp_path / "other.lore")) as other:
        other.execute("CREATE TABLE recipes (name)")
    shutil.copy(project.path, tmp_path / "cut.lore")
    with (tmp_path / "cut.lore").open("r+b") as cut:
        cut.truncate(9000)
    causes = {"text": "not a Lore", "empty": "not a Lore", "other": "not a Lore", "cut": "damaged"}
    for name, cause in causes.items():
        path = tmp_path / f"{name}.lore"
        before = path.read_bytes()
        for opener in (Project, read_project):
            with pytest.raises(StudioError, match=rf"{name}\.lore: .*{cause}"):
                opener(path)
        assert path.read_bytes() == before


def test_an_owned_record_goes_and_comes_back_with_its_owner(tmp_path):
    chat = Chat(id="eve", name="Eve")
    noted = DeletedMessages(id=DeletedMessages.id_for("eve"), owner_id="eve", messages={})
    with Project.create(tmp_path / "p.lore") as project:
        project.apply(Edit("add", [chat]))
        project.apply(Edit("note", [noted]), undoable=False)
        for there_and_back in (
            (project.undo, project.redo),
            (lambda: project.apply(Edit("", remove=[chat])), project.undo),
        ):
            for step, expected in zip(there_and_back, (set(), {"eve", noted.id}), strict=True):
                step()
                assert {each.id for each in read_project(project.path).everything()} == expected
