from PySide6.QtCore import QPoint, Qt

from studio.engine.results import Outcome
from studio.lore.card import Card
from studio.ui.simulate.timeline import panel
from studio.ui.theme.theme import color
from tests.support.world import entry
from tests.ui.driver import LEFT

CHAT = ("The market", "Yes", "Oda", "Yes", "Nothing", "Yes", "The market")


def test_the_map_shows_verdicts_and_leads_to_them(studio):
    simulate = studio.simulate(*CHAT).simulator
    verdict_map, replays = simulate.timeline.map, studio.replays
    assert [replays.overview.entry_ids[row] for row in verdict_map.rows] == ["Oda", "Market"]
    picture = verdict_map.viewport().grab().toImage()
    fired = [
        picture.pixelColor(verdict_map.cell_rect(turn, 0).center().toPoint()) == color("good")
        for turn in range(4)
    ]
    assert fired == [False, True, False, False]

    studio.qtbot.mouseClick(verdict_map.viewport(), LEFT, pos=verdict_map.cell_rect(1, 0).center().toPoint())
    why = studio.settle().turn_pane.why
    assert (replays.turn, why.title.text(), why.outcome.text()) == (1, "Oda", "Fired")
    verdict_map.setFocus()
    studio.press(Qt.Key.Key_Down)
    studio.press(Qt.Key.Key_Left)
    studio.settle()
    assert (replays.turn, why.title.text(), why.outcome.text()) == (0, "Market", "Fired")
    studio.click(simulate.timeline.silent_too)
    assert len(verdict_map.rows) == 5


def test_playing_visits_every_turn_and_stops(studio, monkeypatch):
    monkeypatch.setattr(panel, "TURN_MS", 5)
    replays, visited = studio.simulate(*CHAT).replays, []
    replays.turn_changed.connect(lambda: visited.append(replays.turn))
    studio.trigger("Play through")
    studio.wait(lambda: not studio.simulator.timeline.player.isActive())
    assert visited == [0, 1, 2, 3]


def test_the_open_entrys_strip_follows_its_keys(studio):
    studio.simulate(*CHAT).trigger("Write")
    studio.click_row("Market")
    strip = studio.page.strip
    assert strip.summary.text() == "fires on 2 of 4 turns"
    studio.type("nothing", studio.page.keys)
    studio.settle()
    assert strip.cells.outcomes == bytes([Outcome.FIRED, Outcome.SILENT, Outcome.FIRED, Outcome.FIRED])
    studio.qtbot.mouseClick(strip.cells, LEFT, pos=QPoint(strip.cells.width() * 3 // 8, 5))
    assert (
        studio.settle().turn_pane.why.outcome.text(),
        studio.replays.turn,
    ) == ("Silent", 1)


def test_the_prompt_shows_lore_in_place_as_text(studio):
    extra = [
        Card(id="guide", values={"name": "Guide", "description": "{{char}} knows the way."}),
        entry("Aside", 9, constant=True, position=4, depth=1, content="<b>Speak low.</b>"),
    ]
    simulate = studio.simulate(*CHAT, extra=extra).simulator
    studio.choose(simulate.setup_bar.card, "Guide")
    simulate.turn_pane.tabs.setCurrentIndex(1)
    text = studio.settle().turn_pane.prompt.toPlainText()
    parts = (
        "About Market.",
        "Guide knows the way.",
        "1 earlier message",
        "Nothing",
        "<b>Speak low.</b>",
        "The market",
    )
    places = [text.index(part) for part in parts]
    assert places == sorted(places)


def test_the_timeline_takes_only_the_height_of_its_rows(studio):
    simulate = studio.simulate(*CHAT).simulator
    verdict_map = simulate.timeline.map
    for rows in (2, 5):
        simulate.chat_side.setSizes([100, 900])
        studio.settle()
        assert len(verdict_map.rows) == rows and simulate.turn_pane.height() == simulate.turns_view.height()
        assert 0 <= verdict_map.viewport().height() - verdict_map.cell_rect(0, rows - 1).bottom() < 8
        studio.click(simulate.timeline.silent_too)
