"""Slow work says so, and can be given up."""

import threading

from studio.ui.files import imports
from studio.ui.widgets.waiting import WaitingDialog
from tests.support.jobs import WaitForFile
from tests.support.world import write_world_info


def test_a_slow_file_can_be_cancelled(mill, tmp_path, monkeypatch):
    released, read = threading.Event(), imports.read_for_import
    monkeypatch.setattr(
        imports, "read_for_import", lambda *given, **named: released.wait() and read(*given, **named)
    )
    before = mill.library.everything()
    mill.drop(write_world_info(tmp_path / "Huge.json", {"key": ["reef"], "content": "A reef."}))
    dialog = mill.dialog(WaitingDialog)
    assert dialog.status.text() == "Reading Huge.json…"
    mill.dismiss(dialog, "Cancel")
    mill.settle()
    released.set()
    assert mill.settle().library.everything() == before
    assert not mill.banner.isVisible()


def test_a_slow_replay_and_a_slow_check_say_so(mill, tmp_path):
    mill.trigger("Problems")
    mill.wait(lambda: mill.engine.problems.is_current)
    released, status = tmp_path / "released", mill.status
    mill.engine.background.post(WaitForFile(released))
    mill.click_row("Weir")
    mill.trigger("Switch off")
    mill.wait(status.progress.isVisible)
    assert status.message.text() == "Replaying the chat…"
    mill.wait(lambda: mill.problems.summary.text() == "Checking…")
    released.touch()
    assert not mill.settle().status.progress.isVisible()
    mill.wait(lambda: mill.problems.summary.text() != "Checking…")
