import json
from dataclasses import replace

from PySide6.QtWidgets import QApplication

from studio.lore.card import Card
from studio.project.edit import Edit
from studio.ui.widgets.text import TextBox
from tests.formats.making import card
from tests.support.world import entry
from tests.ui.driver import LEFT


def styled(view, wanted):
    """The characters of the first message's lines whose format is wanted."""
    view.viewport().grab()
    found, line = [], view.document().firstBlock()
    while (line := line.next()).isValid():
        units = line.text().encode("utf-16-le")
        ranges = (each for each in line.layout().formats() if wanted(each.format))
        found += [
            units[2 * each.start : 2 * (each.start + each.length)].decode("utf-16-le") for each in ranges
        ]
    return found


def test_emphasis_is_shown_and_the_text_stays_whole(studio):
    text = "🔔 *She waves\nat the **Market**.* <b>2 * 3</b> a_b_c \\*no\\* _yes_"
    view = studio.simulate(text).chat_view
    assert styled(view, lambda style: style.fontItalic()) == ["She waves", "at the ", "Market", ".", "yes"]
    assert "".join(styled(view, lambda style: style.foreground().color().alpha() == 0)) == "******__"
    assert [each.cursor.selectedText() for each in view.extraSelections()] == ["Market"]
    view.selectAll()
    view.copy()
    assert QApplication.clipboard().text().strip() == text


def test_a_key_that_did_not_fire_is_marked_differently(studio):
    shy = entry("Ferry", 9, secondary_keys=["night"], selective=True)
    view = studio.simulate("The ferry and the market", extra=[shy]).chat_view
    marks = {each.cursor.selectedText(): each.format.underlineStyle().name for each in view.extraSelections()}
    assert marks == {"ferry": "DashUnderline", "market": "NoUnderline"}


def test_reasoning_and_attachments_are_named_and_can_be_read(studio):
    view = studio.simulate("Look.", "Well.").chat_view
    extra = {
        "reasoning": "<i>Think</i>",
        "files": [{"name": "map.txt", "text": "North."}],
        "media": [{"title": "A mill"}],
    }
    studio.session.apply(Edit("", [replace(view.messages[1], carried={"extra": extra})]))
    studio.settle().chat_view.viewport().grab()
    assert list(view.extras_links) == [1]
    studio.qtbot.mouseClick(view.viewport(), LEFT, pos=view.extras_links[1].center())
    shown = studio.dialog().findChild(TextBox).text()
    assert all(each in shown for each in ("<i>Think</i>", "map.txt", "North.", "A mill"))


def test_importing_a_card_leaves_the_open_chat_open(studio, tmp_path):
    studio.simulate("The market")
    for name, workspace in (("Ada", "simulate"), ("Bo", "write")):
        studio.shell.show_workspace(workspace)
        (path := tmp_path / f"{name}.json").write_text(json.dumps(card(name=name)), encoding="utf-8")
        studio.drop(path)
        assert studio.settle().library.all(Card)[-1].name == name
        assert (studio.session.resolved.chat.id, studio.shell.workspace_name) == ("day", workspace)
