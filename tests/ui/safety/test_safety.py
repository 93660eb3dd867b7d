import asyncio
import json
import os
import subprocess
import sys
import threading
from datetime import datetime, timedelta

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QListWidget

from studio.lore import fields
from studio.project.database import connect
from studio.project.project import read_project, write_project
from studio.project.safety import backups
from studio.ui.core.session import ViewState
from studio.ui.safety import errors
from studio.ui.safety.errors import ErrorDialog, ErrorReporter
from studio.ui.widgets.dialogs import MessageDialog
from studio.workflows.write.writing import set_field
from tests.project.mishaps import damage, full_disk, read_only
from tests.support.paths import ROOT
from tests.support.world import chat_records, entry, mill_records, write_world_info

LONG = "Flour. " * 2000
COPY_AND_CLOSE = """
import sys
from PySide6.QtWidgets import QApplication
from studio.ui.launch import launch
from studio.ui.shell.main_window import MainWindow

def start(window, paths):
    window.projects.open(paths[0])
    window.shell.registry.by_id["tree.copy"].trigger()
    print(QApplication.clipboard().text())
    window.close()

MainWindow.start = start
sys.exit(launch(sys.argv[1:]))
"""


def text_in(path, name="Oda"):
    return read_project(path).record(name).get(fields.CONTENT)


def write(studio, text):
    studio.session.apply(set_field([studio.entry("Oda")], fields.CONTENT, text))


def test_an_edit_that_the_disk_refuses_is_kept_until_it_is_saved(mill, tmp_path):
    path, shell = tmp_path / "test.lore", mill.shell
    mill.click_row("Oda")
    with full_disk(mill.project):
        mill.page.text.insertPlainText(LONG)
        written = mill.page.text.text()
        mill.click_row("Weir")
        mill.type("x", mill.page.text)  # small enough to fit, but it must not bring “Saved” back
        mill.press_button("Try again", mill.unsaved_bar)
        mill.click_row("Oda")
        assert LONG in written and mill.page.text.text() == written and text_in(path) == "About Oda."
        assert mill.status.saved.text() == "Not saved"
        assert "test.lore: the disk is full" in mill.unsaved_bar.text.text()
        assert not mill.window.close()
        mill.dismiss(mill.dialog(MessageDialog), "Cancel")
        mill.unsaved_bar.retries.setInterval(10)
    mill.wait(lambda: mill.status.saved.text() == "Saved")
    assert text_in(path) == written and "x" in text_in(path, "Weir") and mill.unsaved_bar.isHidden()

    with read_only(mill.project):
        write(mill, "Only in the copy.")
        assert "read-only" in mill.unsaved_bar.text.text()
        mill.press_button("Save a copy…", mill.unsaved_bar)
        mill.pick_file(tmp_path / "copy.lore")
        mill.wait(lambda: mill.shell is not shell)
    assert (text_in(tmp_path / "copy.lore"), text_in(path)) == ("Only in the copy.", written)

    with read_only(mill.project):
        write(mill, "Given up.")
        assert not mill.window.projects.open(path)
        mill.dismiss(mill.dialog(MessageDialog), "Discard the edits")
        mill.wait(lambda: mill.project.path == path)

    with read_only(mill.project):
        write(mill, "Saved on the way out.")
        mill.window.close()
        mill.press_button("Save a copy…", mill.dialog(MessageDialog))
        picker = mill.dialog(QFileDialog)
        picker.findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / "last.lore"))
        picker.accept()
        mill.wait(mill.window.isHidden)
    assert text_in(tmp_path / "last.lore") == "Saved on the way out."


def test_a_read_only_project_opens_as_a_copy(studio, tmp_path, monkeypatch):
    def connect_as_permitted(path, mode="rw"):
        """Permissions do not bind root."""
        return connect(path, mode="ro" if path == locked else mode)

    write_project(locked := tmp_path / "locked.lore", mill_records())
    original = locked.read_bytes()
    monkeypatch.setattr("studio.project.project.connect", connect_as_permitted)
    studio.window.start([locked])
    offer = studio.dialog(MessageDialog)
    assert "read-only" in offer.message.text()
    studio.press_button("Open a copy…", offer)
    studio.pick_file(tmp_path / "copy.lore")
    studio.wait(lambda: studio.shell)
    write(studio, "Mine now.")
    assert (text_in(tmp_path / "copy.lore"), locked.read_bytes()) == ("Mine now.", original)


def test_backups_are_taken_after_changes_and_restored(mill, tmp_path):
    path, backup_scheduler = tmp_path / "test.lore", mill.backup_scheduler

    def look():
        mill.wait(lambda: backup_scheduler.tasks.are_idle)
        backup_scheduler.back_up_if_due()
        mill.wait(lambda: backup_scheduler.tasks.are_idle)
        return [text_in(each.path) for each in backups.list_backups(path)]

    mill.session.remember(ViewState("zoom", 1), 2)
    assert look() == []
    write(mill, "First.")
    in_the_way = tmp_path / "test.lore.backups"
    in_the_way.touch()
    assert look() == [] and "No backup was made" in mill.banner.text.text()
    in_the_way.unlink()
    assert look() == ["First."] and mill.banner.text.text() == "Backups are being made again."
    write(mill, "Second.")
    assert look() == ["First."]
    (first,) = backups.list_backups(path)
    first.path.rename(first.path.with_name("2021-01-01 09.00.00.lore"))
    mill.restart()
    assert [text_in(each.path) for each in backups.list_backups(path)] == ["Second.", "First."]

    write(mill, "Third.")
    shell = mill.shell
    mill.trigger("Restore a backup")
    dialog = mill.dialog()
    dialog.findChild(QListWidget).setCurrentRow(1)
    mill.dismiss(dialog, "Restore")
    mill.wait(lambda: mill.shell not in (None, shell))
    assert mill.entry("Oda").get(fields.CONTENT) == "First."
    assert "Restored the backup of 1 January 2021, 09:00" in mill.banner.text.text()
    assert [text_in(each.path) for each in backups.list_backups(path) if each.note] == ["Third."]


@pytest.mark.parametrize("table", ["entries", "history"], ids=["on opening", "in the background"])
def test_a_damaged_project_offers_its_backup(studio, tmp_path, table):
    path = tmp_path / "mill.lore"
    write_project(path, mill_records())
    backups.back_up(path, datetime.now() - timedelta(days=1))
    damage(path, table)
    studio.window.start([path])
    shell, dialog = studio.shell, studio.dialog(MessageDialog)
    assert (shell is None) == (table == "entries")
    assert "mill.lore: the file is damaged" in dialog.message.text()
    studio.dismiss(dialog, "Restore the backup")
    studio.wait(lambda: studio.shell not in (None, shell))
    backups.require_sound(path)
    assert len(list(tmp_path.glob("mill.lore.backups/damaged/*.lore"))) == 1


def test_unexpected_errors_make_one_dialog_and_a_log_without_secrets(mill, monkeypatch):
    password = "-".join(["plain", "words"])

    def in_a_slot():
        raise KeyError(password)

    async def in_a_task():
        raise ValueError(f"Authorization: Bearer {password}")

    with ErrorReporter(mill.window).catching(asyncio.get_event_loop()):
        for _ in range(50):
            QTimer.singleShot(0, in_a_slot)
        mill.session.tasks.start(in_a_task())
        threading.Thread(target=lambda: 1 / 0).start()
        dialog = mill.dialog(ErrorDialog)
        kinds = ("KeyError", "ValueError: Authorization: [hidden]", "ZeroDivisionError")
        mill.wait(lambda: all(kind in dialog.details.text() for kind in kinds))
        assert mill.window.findChildren(ErrorDialog) == [dialog]
        mill.press_button("Copy the details", dialog)
        assert "in_a_slot" in QApplication.clipboard().text()
        mill.dismiss(dialog, "Close")
        QTimer.singleShot(0, lambda: [][0])
        mill.wait(lambda: "IndexError" in errors.log_path().read_text())
        mill.click_row("Oda")
        mill.type("Still here. ", mill.page.text)
        assert not any(each.isVisible() for each in mill.settle().window.findChildren(ErrorDialog))
    log = errors.log_path().read_text()
    assert log.count("in in_a_slot") == 1 and "in_a_task" in log and password not in log
    assert "Still here." in text_in(mill.folder / "test.lore")

    monkeypatch.setattr(errors, "MOST_BYTES", 100)
    for _ in range(5):
        errors.write_log("An error. " * 9)
    assert len(list(errors.log_path().parent.iterdir())) == 3


def test_closing_with_entries_on_the_clipboard_is_clean(tmp_path):
    write_project(tmp_path / "mill.lore", mill_records())
    command = [sys.executable, "-c", COPY_AND_CLOSE, tmp_path / "mill.lore"]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert ended.returncode == 0 and "The wheel turns" in ended.stdout, ended.stderr


def test_switching_and_closing_during_background_work_is_clean(tmp_path):
    many = [entry(f"E{n}", n + 10, content=f"See e{n + 1}.") for n in range(1500)]
    for name in ("one", "two"):
        write_project(tmp_path / f"{name}.lore", [*mill_records(), *many, *chat_records(*["e1 wheel"] * 40)])
    write_world_info(tmp_path / "in.json", *({"key": [f"k{n}"], "content": "Text."} for n in range(3000)))
    ended = subprocess.run(
        [sys.executable, "-m", "tests.ui.busy_closing", tmp_path],
        cwd=ROOT,
        capture_output=True,  # so this also waits for any process that it left
        text=True,
        timeout=120,
    )
    assert ended.returncode == 0 and not errors.log_path().exists(), ended.stderr
    assert not any(word in ended.stderr for word in ("Traceback", "Task", "Warning")), ended.stderr
    workers = json.loads(ended.stdout)
    assert len(workers) == 2
    for pid in workers if os.name == "posix" else ():
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)
    assert len(json.loads((tmp_path / "out.json").read_bytes())["entries"]) == 1504
    left = {each.name for each in tmp_path.iterdir() if each.is_file()}
    assert left == {"one.lore", "two.lore", "in.json", "out.json"}


def test_the_open_projects_file_alone_soon_holds_what_was_typed(mill, tmp_path):
    mill.click_row("Oda")
    mill.type("Synced.", mill.page.text)
    mill.wait(lambda: not (tmp_path / "test.lore-wal").stat().st_size)
    (tmp_path / "synced.lore").write_bytes((tmp_path / "test.lore").read_bytes())
    assert "Synced." in text_in(tmp_path / "synced.lore")
