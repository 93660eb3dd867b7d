from dataclasses import replace

from PySide6.QtCore import QPoint, Qt

from studio.engine.results import Outcome
from studio.lore import fields
from studio.lore.profile import Profile
from studio.project.edit import Edit
from studio.ui.map.data import Stroke
from studio.workflows.write.writing import set_field
from tests.support.world import entry
from tests.ui.driver import LEFT

KEY = Qt.Key


def spot(canvas, entry_id):
    at = canvas.camera.to_screen(canvas.scene.nodes[entry_id].at)
    return QPoint(round(at.real), round(at.imag))


def edges(canvas):
    return {(edge.source.id, edge.target.id): (edge.stroke, edge.in_cycle) for edge in canvas.scene.edges}


def test_exploring_the_map(studio):
    extra = [
        entry("Ferry", 10, content="It passes the wheel and the dock."),
        entry("Dock", 11, content="The ferry lies here, by the toll."),
        entry("Toll", 12, content="Pim takes it.", secondary_keys=["coin"], prevent_recursion=True),
    ]
    studio.simulate("Look, the wheel.", "Yes.", "Nice day.", "It is.", "Where is Oda?", extra=extra)
    workspace = studio.map
    canvas = workspace.canvas
    assert not canvas.scene.nodes  # hidden, it does no work
    studio.trigger("Map")
    studio.settle()
    assert edges(canvas) == {
        ("Wheel", "Weir"): (Stroke.SURE, False),
        ("Ferry", "Wheel"): (Stroke.SURE, False),
        ("Ferry", "Dock"): (Stroke.SURE, True),
        ("Dock", "Ferry"): (Stroke.SURE, True),
        ("Dock", "Toll"): (Stroke.CONDITIONAL, False),
    }
    canvas.repaint()
    assert (
        set(canvas.labelled) == set(canvas.scene.nodes) and spot(canvas, "Oda").y() > spot(canvas, "Toll").y()
    )

    assert set(canvas.firings.verdicts) == {"Oda"}
    for _ in range(2):
        studio.click(workspace.stepper.previous)
    studio.settle()
    assert canvas.firings.verdicts["Weir"].outcome is Outcome.FIRED
    assert canvas.firings.feeders == {"Weir": "Wheel"}
    studio.click(workspace.stepper.switch)
    assert canvas.firings is None

    start = spot(canvas, "Dock")
    canvas.setFocus()
    studio.press(KEY.Key_Right)
    assert spot(canvas, "Dock").x() < start.x()
    for _ in range(2):
        studio.press(KEY.Key_Plus)
    studio.press(KEY.Key_0)
    assert spot(canvas, "Dock") == start
    studio.qtbot.mousePress(canvas, LEFT, pos=QPoint(5, 5))
    studio.qtbot.mouseMove(canvas, QPoint(35, 25))
    studio.qtbot.mouseRelease(canvas, LEFT, pos=QPoint(35, 25))
    assert spot(canvas, "Dock") == start + QPoint(30, 20)

    studio.session.apply(set_field([studio.entry("Weir")], fields.CONTENT, "Oda tends it."))
    studio.settle()
    assert ("Weir", "Oda") in edges(canvas) and spot(canvas, "Dock") == start + QPoint(30, 20)
    studio.click(workspace.scope.idle)
    assert edges(studio.settle().map.canvas)["Toll", "Pim"] == (Stroke.IDLE, False)
    studio.click(workspace.scope.idle)
    studio.settle().press_button("1 cycle")
    assert studio.settle().selected() in (["Ferry"], ["Dock"])

    studio.click_row("Wheel")
    workspace.scope.tabs.setCurrentIndex(2)
    assert set(studio.settle().map.canvas.scene.nodes) == {"Dock", "Ferry", "Wheel", "Weir", "Oda"}
    workspace.scope.reach.stepDown()
    assert set(studio.settle().map.canvas.scene.nodes) == {"Ferry", "Wheel", "Weir"}
    canvas.setFocus()
    studio.press(KEY.Key_Right, Qt.KeyboardModifier.ShiftModifier)
    assert set(studio.settle().map.canvas.scene.nodes) == {"Wheel", "Weir", "Oda"}
    point = spot(canvas, "Oda")
    studio.qtbot.mouseClick(canvas, LEFT, pos=point)
    assert studio.settle().selected() == ["Oda"]
    studio.qtbot.mouseDClick(canvas, LEFT, pos=spot(canvas, "Oda"))
    assert studio.page.isVisible() and studio.page.record.id == "Oda"

    studio.session.apply(Edit("add a profile", [Profile(settings={"recursive": False})]))
    studio.trigger("Map")
    studio.settle()
    assert workspace.empty.isVisible() and workspace.empty.title.text() == "Recursion is off"
    studio.session.apply(Edit("choose a host", [replace(studio.session.resolved.profile, host="agnai")]))
    studio.settle()
    assert workspace.empty.title.text() == "Agnai has no recursion"


def test_the_map_opens_on_the_selected_book(mill):
    mill.click_row("Wheel")
    mill.trigger("Map")
    assert set(mill.settle().map.canvas.scene.nodes) == {"Wheel", "Weir", "Oda", "Pim"}
    mill.map.scope.tabs.setCurrentIndex(1)
    assert "Market" in mill.settle().map.canvas.scene.nodes
