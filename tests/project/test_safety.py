import os
import time
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from studio.common.errors import StudioError
from studio.common.progress import Cancelled, Progress
from studio.lore import fields
from studio.project.database import DamagedProjectError
from studio.project.edit import Edit
from studio.project.history import entry_versions
from studio.project.project import Project, read_project, write_project
from studio.project.safety import backups, integrity
from studio.project.safety.backups import clear_temp_files
from studio.workflows.write.writing import set_field
from tests.project.mishaps import damage, full_disk, no_writing, read_only
from tests.support.world import entry, mill_records

NOON = datetime(2021, 6, 15, 12)
LONG = "Flour. " * 5000


@pytest.fixture
def path(tmp_path):
    write_project(tmp_path / "mill.lore", mill_records())
    return tmp_path / "mill.lore"


def write(project, text):
    project.apply(set_field([project.library.record("Oda")], fields.CONTENT, text), hold=True)


def text_in(path):
    return read_project(path).record("Oda").get(fields.CONTENT)


@pytest.mark.parametrize(
    ("mishap", "cause"), [(full_disk, "disk is full"), (no_writing, "may be full"), (read_only, "read-only")]
)
def test_refused_edits_wait_and_are_written_later(path, mishap, cause):
    with Project(path) as project:
        library = project.library
        with mishap(project):
            write(project, LONG)
            write(project, f"{LONG}More.")
            project.apply(Edit("add", [entry("New", 9)]), hold=True)
            project.apply(Edit("delete", remove=[library.record("Weir")]), hold=True)
            project.apply(Edit("regretted", remove=[library.record("Pim")]), hold=True)
            project.undo(hold=True)
            was_written = project.retry()
        assert not was_written and cause in project.unsaved.cause and text_in(path) == "About Oda."
        assert project.save_copy(path.with_name("copy.lore"))
        assert project.retry() and not project.unsaved
        wanted = {each.id: each for each in library.everything()}
    for each in (path, path.with_name("copy.lore")):
        with Project(each) as project:
            assert {record.id: record for record in project.library.everything()} == wanted
            assert [deletion.missing for deletion in project.deleted()] == [{"Weir"}]
            texts = [fields.CONTENT.read(v.values) for v in entry_versions.read_versions(each, wanted["Oda"])]
            assert texts == [f"{LONG}More.", "About Oda."]


@pytest.mark.skipif(os.name == "nt", reason="an open file cannot be moved there")
@pytest.mark.parametrize("is_replaced", [False, True])
def test_edits_are_not_called_saved_once_the_file_has_lost_its_name(path, is_replaced):
    older = path.read_bytes()
    with Project(path) as project:
        write(project, "Before.")
        moved = path.rename(path.with_name("moved.lore"))
        if is_replaced:
            path.write_bytes(older)
        write(project, "After.")
        assert not project.retry() and "moved, deleted or replaced" in project.unsaved.cause
        assert project.save_copy(path.with_name("copy.lore"))
        moved.replace(path)
        assert project.retry()
    assert text_in(path) == text_in(path.with_name("copy.lore")) == "After."


def test_a_backup_or_copy_that_cannot_be_written_leaves_nothing(path):
    with Project(path) as project:
        write(project, "Kept.")
        with no_writing(project), pytest.raises(StudioError, match=r"copy\.lore: .*full"):
            project.save_copy(path.with_name("copy.lore"))
        with no_writing(project), pytest.raises(StudioError, match=r"mill\.lore: .*full"):
            backups.back_up(path, NOON)
        (progress := Progress()).cancelled.set()
        with pytest.raises(Cancelled):
            backups.back_up(path, NOON, progress)
    assert [each for each in path.parent.rglob("*") if each.is_file()] == [path]


def test_a_year_of_backups_is_thinned():
    kept = [backups.Backup(Path("old"), NOON, "format 0001")]
    for step in range(1, 365 * 24):
        kept.insert(0, backups.Backup(Path(str(step)), NOON + timedelta(hours=step), ""))
        for each in backups.surplus(kept):
            kept.remove(each)
    ages = [kept[0].at - each.at for each in kept]
    assert ages[:12] == [timedelta(hours=hours) for hours in range(12)]
    assert len({each.at.date() for each in kept if kept[0].at - each.at < timedelta(days=6)}) == 7
    assert len({each.at.isocalendar()[:2] for each in kept if kept[0].at - each.at < timedelta(weeks=5)}) >= 5
    assert len({(each.at.year, each.at.month) for each in kept}) == 13
    assert len(kept) < 36 and kept[-1].note == "format 0001"


def test_backups_are_due_after_a_while_and_thinned_on_disk(path):
    assert backups.is_due(path, NOON)
    backups.back_up(path, NOON + timedelta(days=400))  # by a clock that was wrong
    own = backups.list_backups(path)[0].path.with_name("mine.lore")
    own.touch()
    for minute in range(8):
        backups.back_up(path, NOON + timedelta(minutes=minute))
    assert [each.at.minute for each in backups.list_backups(path)] == [0, 7, 6, 5, 4, 3, 2] and own.exists()
    assert [backups.is_due(path, NOON + timedelta(minutes=minutes)) for minutes in (16, 17)] == [False, True]


def spoil_a_value(path, by):
    path.write_bytes(path.read_bytes().replace(b'"About Oda."', by))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: damage(path, "entries"),
        lambda path: spoil_a_value(path, b'"About Oda.\\'),
        lambda path: spoil_a_value(path, b'"About Oda\xff\xfe'),
        lambda path: path.write_bytes(path.read_bytes().replace(b"carried", b"carrued")),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:20_000]),
    ],
)
def test_a_damaged_file_is_never_backed_up_and_is_kept_when_restored(path, spoil):
    for hours in (0, 1):
        backups.back_up(path, NOON + timedelta(hours=hours))
    newer, older = backups.list_backups(path)
    spoil(path)
    spoil(newer.path)
    spoiled = path.read_bytes()
    for attempt in (Project, integrity.check_file, lambda _: backups.back_up(path, NOON + timedelta(days=1))):
        with pytest.raises(DamagedProjectError, match=r"mill\.lore"):
            attempt(path)
    with pytest.raises(DamagedProjectError):
        backups.restore(path, newer)
    assert len(backups.list_backups(path)) == 2 and backups.latest_sound(path) == older
    assert backups.restore(path, older).read_bytes() == spoiled
    assert text_in(path) == "About Oda."


def test_only_our_own_abandoned_drafts_are_cleared(path):
    names = [".0a1b.lore-draft", ".lore-studio-0123456789ab.tmp", "notes.tmp", ".fresh.lore-draft"]
    for name in names:
        path.with_name(name).touch()
    for name in names[:3]:
        os.utime(path.with_name(name), (time.time() - 3600,) * 2)
    clear_temp_files(path, [])
    assert {each.name for each in path.parent.iterdir()} == {path.name, *names[2:]}
