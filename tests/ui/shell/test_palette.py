from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from studio.hosts.registry import HOSTS
from studio.lore.card import Card
from studio.lore.card_fields import CARD_FIELDS, NAME, POST_HISTORY, TRANSLATED_NOTES
from studio.lore.fields import ENTRY_FIELDS, PRIORITY
from studio.project.edit import Edit
from studio.ui.shell.finding_fields import field_places, to_card_field
from studio.ui.shell.palette import Palette
from studio.ui.simulate.profile_dialog import ProfileDialog, settings_of
from studio.ui.widgets.field_editors import FieldEditor
from studio.ui.write.workspace import WriteWorkspace
from studio.workflows.simulate.profiles import change_profile
from tests.ui.driver import CTRL


def test_the_palette_goes_to_entries_and_runs_commands(mill):
    for text, done in (
        ("mark", lambda: mill.selected() == ["Market"]),
        ("> switch off", lambda: not mill.item("Market").is_on),
    ):
        mill.press(Qt.Key.Key_P, CTRL)
        palette = mill.dialog(Palette)
        mill.qtbot.keyClicks(palette.box, text)
        mill.qtbot.keyClick(palette.box, Qt.Key.Key_Return)
        mill.wait(done)
        mill.activate()


@pytest.mark.parametrize(
    ("typed", "focused"),
    [
        ("constant", "Constant"),
        ("non-recursable", "Only from the chat"),
        ("prevent further", "Fires no others"),
        ("max recursion steps", "Recursion limit"),
        ("insertion strategy", "Order of books"),
        ("budget", "Prompt size"),
        ("outlet name", "Position"),
    ],
)
def test_the_palette_goes_to_fields_and_settings(mill, typed, focused):
    def name():
        widget = (QApplication.activeModalWidget() or mill.window).focusWidget()
        return widget and (widget.accessibleName() or getattr(widget, "text", str)())

    mill.press(Qt.Key.Key_P, CTRL)
    palette = mill.dialog(Palette)
    mill.qtbot.keyClicks(palette.box, typed)
    mill.qtbot.keyClick(palette.box, Qt.Key.Key_Return)
    mill.wait(lambda: name() == focused)


@pytest.mark.parametrize("host", HOSTS)
def test_every_field_and_setting_is_reached(mill, host):
    mill.session.apply(change_profile(replace(mill.session.resolved.profile, host=host), "host"))
    for field, _, go in field_places(mill.shell):
        if field in ENTRY_FIELDS:
            go()
            if (editor := mill.page.rules.editors.get(field)) and not editor.isHidden():
                assert editor.isAncestorOf(mill.window.focusWidget()), field.name
    mill.trigger("Profile settings")
    dialog = mill.dialog(ProfileDialog)
    for field in settings_of(HOSTS[host]):
        dialog.go_to(field)
        assert dialog.focusWidget().isVisible(), field.name
        for editor in dialog.findChildren(FieldEditor):
            if editor.field is field and editor.isEnabled() and not editor.isHidden():
                assert editor.isAncestorOf(dialog.focusWidget()), field.name


def test_the_palette_finds_the_budget_priority_under_a_host_that_has_one(mill):
    assert PRIORITY not in [each.field for each in field_places(mill.shell)]
    mill.session.apply(change_profile(replace(mill.session.resolved.profile, host="agnai"), "host"))
    mill.settle().press(Qt.Key.Key_P, CTRL)
    palette = mill.dialog(Palette)
    mill.qtbot.keyClicks(palette.box, "budget priority")
    mill.qtbot.keyClick(palette.box, Qt.Key.Key_Return)
    mill.wait(lambda: mill.page.rules.editors[PRIORITY].isAncestorOf(mill.window.focusWidget()))


def test_the_palette_goes_to_a_cards_fields(mill):
    mill.session.apply(Edit("new card", [Card(values={"name": "Ada"})]))
    mill.press(Qt.Key.Key_P, CTRL)
    palette = mill.dialog(Palette)
    mill.qtbot.keyClicks(palette.box, "post-history")
    mill.qtbot.keyClick(palette.box, Qt.Key.Key_Return)
    mill.wait(lambda: mill.window.focusWidget().accessibleName() == "After the chat")
    page = mill.shell.part(WriteWorkspace).card_page
    assert page.tab.captions[POST_HISTORY].help.toolTip().count("Post-History Instructions") == 1
    for field in CARD_FIELDS:
        if field is not TRANSLATED_NOTES:  # they share the box of the creator's notes
            to_card_field(mill.shell, field)
            assert page.isAncestorOf(mill.window.focusWidget()), field.label
            assert field in page.tab.controls or not page.tab.controls or field is NAME, field.label
