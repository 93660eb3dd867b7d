from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

from studio.lore import fields
from studio.lore.card import Card, Persona
from studio.ui.widgets.text import TextBox
from tests.support.world import entry, mill_records


def open_text(studio, text):
    studio.open([*mill_records(), entry("Zorvath", 9, content=text)]).click_row("Zorvath")
    return studio.page.text


def wait_for(studio, box, *words):
    studio.wait(lambda: box.marked("spelling") == list(words))


def menu_at(studio, box, position):
    point = box.cursorRect(box.cursor_over(position, position)).center()
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, box.viewport().mapToGlobal(point))
    QApplication.sendEvent(box.viewport(), event)
    menu = QApplication.activePopupWidget()
    studio.wait(lambda: studio.session.tasks.are_idle)
    return menu


def test_a_mistake_is_marked_beside_keys_and_corrected_from_the_menu(studio):
    box = open_text(studio, "🔔\r\nZorvaht and Zorvath recieve {{usr}} at the weir.")
    wait_for(studio, box, "Zorvaht", "recieve")
    studio.wait(lambda: box.marked("keys") == ["weir"])
    for position, word in ((25, "receive"), (5, "Zorvath")):
        studio.trigger(word, menu := menu_at(studio, box, position))
        menu.close()
    assert (
        studio.entry("Zorvath").get(fields.CONTENT)
        == "🔔\r\nZorvath and Zorvath receive {{usr}} at the weir."
    )
    studio.trigger("Undo")
    studio.wait(lambda: "Zorvaht" in box.marked("spelling"))


def test_added_words_and_the_language_stay_with_the_project(studio):
    box = open_text(studio, "Glimmick and the wierd Häuser.")
    wait_for(studio, box, "Glimmick", "wierd", "Häuser")
    studio.trigger("Add to this", menu := menu_at(studio, box, 2))
    menu.close()
    wait_for(studio, box, "wierd", "Häuser")
    studio.trigger("German", studio.submenu("Spellin&g"))
    box = studio.restart().page.text
    wait_for(studio, box, "wierd")
    studio.trigger("This project’s words", studio.submenu("Spellin&g"))
    dialog = studio.dialog()
    dialog.findChild(TextBox).show_text("wierd")
    studio.dismiss(dialog, "Save")
    wait_for(studio, box, "Glimmick")
    studio.trigger("Do not check", studio.submenu("Spellin&g"))
    wait_for(studio, box)


def test_cards_and_personas_are_checked_but_not_the_word_being_typed(studio):
    card = Card(id="card", values={"name": "Ysolde", "description": "Ysolde is wierd."})
    studio.open([*mill_records(), card, Persona(id="ren", name="Ren")]).reveal("card")
    wait_for(studio, next(iter(studio.page.tab.boxes.values())), "wierd")
    studio.reveal("ren")
    studio.type("A cartr of Ysolde, untill", box := studio.page.description)
    wait_for(studio, box, "cartr")
    studio.type(" ")
    wait_for(studio, box, "cartr", "untill")
