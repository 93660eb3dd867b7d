"""Projects in synced folders and on networks, and files that another program is reading."""

import os
import shutil
import tempfile
import threading
import time
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

from studio.common.atomic import write_atomic
from studio.common.errors import StudioError
from studio.lore import fields
from studio.project.database import connect, copy_database
from studio.project.project import Project, read_project, write_project
from studio.project.safety import backups, integrity
from studio.project.safety.journal import is_on_network
from studio.tokens.download import store
from studio.workflows.write.writing import set_field
from tests.support.world import mill_records

# Real ones, where the machine has any. tests/peer/windows names a share and a mapped drive.
NETWORK_FOLDERS = [each for each in os.environ.get("TEST_NETWORK_FOLDERS", "").split(os.pathsep) if each]


@pytest.fixture
def path(tmp_path):
    write_project(tmp_path / "mill.lore", mill_records())
    return tmp_path / "mill.lore"


def write(project, text):
    project.apply(set_field([project.library.record("Oda")], fields.CONTENT, text))


def text_in(path):
    integrity.check_file(path)
    return read_project(path).record("Oda").get(fields.CONTENT)


def text_in_the_file_alone(path):
    return text_in(Path(shutil.copy(path, tempfile.mkdtemp(dir=path.parent))))


def wait_for_an_empty_log(path):
    deadline = time.monotonic() + 30
    while Path(f"{path}-wal").stat().st_size:
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_file_alone_is_whole_once_the_edits_pause(path):
    with Project(path) as project:
        for text in ("First. " * 5000, "Second."):
            write(project, text)
            wait_for_an_empty_log(path)
            assert text_in_the_file_alone(path) == text


def test_a_reader_only_delays_that(path):
    with Project(path) as project, closing(connect(path, mode="ro")) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM entries")
        write(project, "While it reads.")
        time.sleep(2.5)
        write(project, "Still reading.")
        time.sleep(2.5)
        reader.rollback()
        wait_for_an_empty_log(path)
        assert text_in_the_file_alone(path) == "Still reading."


def test_the_file_alone_is_whole_after_closing_while_another_program_has_it_open(path):
    with closing(connect(path, mode="ro")) as reader:
        with Project(path) as project:
            write(project, "Last.")
            reader.execute("SELECT count(*) FROM entries").fetchall()
        assert text_in_the_file_alone(path) == "Last."


@pytest.fixture
def crashed(path):
    """A project whose last edit is only in its log."""
    with Project(path) as project, closing(connect(path, mode="ro")) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM entries")
        write(project, "In the log.")
        for ending in ("", "-wal"):
            shutil.copy(f"{path}{ending}", path.with_name(f"crashed.lore{ending}"))
    assert text_in_the_file_alone(path.with_name("crashed.lore")) == "About Oda."
    return path.with_name("crashed.lore")


def test_opening_makes_the_file_whole_after_a_crash(crashed):
    with Project(crashed):
        wait_for_an_empty_log(crashed)
        assert text_in_the_file_alone(crashed) == "In the log."


def mount(monkeypatch, *mounts):
    listed = [SimpleNamespace(mountpoint=str(folder), fstype=kind) for folder, kind in mounts]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: listed)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no table of mounts")
@pytest.mark.parametrize("kind", ["nfs4", "cifs", "smbfs", "fuse.sshfs", "fuse.gvfsd-fuse", "9p"])
def test_the_nearest_mount_tells_a_network(tmp_path, monkeypatch, kind):
    nas = tmp_path / "nas"
    mount(monkeypatch, ("/", "ext4"), (nas, "autofs"), (nas, kind), (nas / "disk", "fuseblk"))
    (tmp_path / "link").symlink_to(nas)
    names = ["nas/a.lore", "link/deep/a.lore", "nas/disk/a.lore", "nasty/a.lore"]
    assert [is_on_network(tmp_path / name) for name in names] == [True, True, False, False]


@pytest.fixture(params=NETWORK_FOLDERS or [None])
def share(request, tmp_path, monkeypatch):
    if request.param:
        with tempfile.TemporaryDirectory(dir=request.param) as folder:
            yield Path(folder)
    elif os.name == "nt":
        pytest.skip("TEST_NETWORK_FOLDERS names no share")
    else:
        mount(monkeypatch, (tmp_path, "cifs"))
        yield tmp_path


def test_a_project_on_a_network_has_no_log(share):
    path = share / "mill #1, 100% ü.lore"
    with Project.create(path, mill_records()) as project:
        write(project, "At once.")
        assert [each.name for each in share.glob("mill*")] == [path.name]
        assert text_in_the_file_alone(path) == "At once."
        backups.back_up(path, datetime.now())
        assert project.save_copy(share / "copy.lore")
        write(project, "Later.")
    backups.restore(path, backups.list_backups(path)[0])
    assert text_in(path) == text_in(share / "copy.lore") == "At once."


def test_a_crashed_project_that_is_moved_to_a_network_loses_nothing(crashed, share):
    for ending in ("", "-wal"):
        shutil.copy(f"{crashed}{ending}", share / f"moved.lore{ending}")
    with Project(share / "moved.lore"):
        assert text_in_the_file_alone(share / "moved.lore") == "In the log."


@contextmanager
def scanned(path, monkeypatch):
    """Holds the file as a virus scanner does, until the call that it gives. Only Windows minds by itself."""
    replace = os.replace

    def refuse(source, target):
        if Path(target) == path and not file.closed:
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    if os.name != "nt":
        monkeypatch.setattr(os, "replace", refuse)
    with path.open("rb") as file:
        yield file.close


def copy_project(source, target):
    with closing(connect(source, mode="ro")) as connection:
        copy_database(connection, target)


@pytest.mark.parametrize(
    "copy",
    [
        copy_project,
        lambda source, target: write_atomic(target, source.read_bytes()),
        lambda source, target: store(target, source.read_bytes()),
    ],
)
def test_a_file_that_is_held_for_a_moment_is_replaced(path, monkeypatch, copy):
    target = path.with_name("target.lore")
    target.write_bytes(b"old")
    with scanned(target, monkeypatch) as release:
        threading.Timer(0.5, release).start()
        copy(path, target)
    assert text_in(target) == "About Oda." and set(path.parent.iterdir()) == {path, target}


def test_a_project_that_stays_held_keeps_its_log(path, crashed, monkeypatch):
    with scanned(crashed, monkeypatch), pytest.raises(StudioError, match=r"crashed\.lore"):
        copy_project(path, crashed)
    assert text_in(crashed) == "In the log."
