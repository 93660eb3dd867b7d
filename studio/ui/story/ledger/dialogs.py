"""The ledger's forms."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCompleter, QWidget

from studio.common.english import one_line
from studio.common.errors import StudioError
from studio.continuity.ledger import LISTS, Ledger
from studio.continuity.records import Category, Entity, EntityKind, Scene, StateChange, Verb
from studio.lore.entry import Entry
from studio.project.edit import Edit
from studio.project.library import Library
from studio.ui.widgets.basics import captioned, label
from studio.ui.widgets.chips import KeyChips
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.text import LineBox
from studio.workflows.story.ledger.ledger import NewChange, record_changes, rewrite_change
from studio.workflows.story.ledger.ledger_entities import save_entity

_MOST_OFFERED = 100
_KINDS = [(each, each.capitalize()) for each in EntityKind]
_VERBS = {
    Verb.SET: "Set: replace what is in the cell",
    Verb.ADD: "Add: keep what is there too",
    Verb.REMOVE: "Remove: take it out",
}


def suggest(box: LineBox, texts: Iterable[str]) -> None:
    completer = QCompleter(list(dict.fromkeys(filter(None, texts))), box)
    completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
    completer.setFilterMode(Qt.MatchFlag.MatchContains)
    box.setCompleter(completer)


class Form(Dialog):
    """Stays open, and says why, for as long as no edit can be made of it."""

    def __init__(self, parent: QWidget, title: str, make: Callable[[], Edit]) -> None:
        super().__init__(parent, title)
        self.edit = Edit("")
        self.complaint = label(look="problem", wrap=True)
        self._make = make

    def lay_out(self, accept: str, advice: str, *controls: tuple[str, QWidget]) -> None:
        self.add_accept(accept)
        self.fill(captioned(*controls), label(advice, "help", wrap=True), self.complaint)
        self.complaint.hide()

    def accept(self) -> None:
        try:
            self.edit = self._make()
        except StudioError as error:
            self.complaint.setText(str(error))
            self.complaint.show()
            self.resize(self.width(), self.heightForWidth(self.width()))  # or the advice is squeezed
        else:
            super().accept()


class ChoiceForm(Form):
    def __init__(self, parent: QWidget, title: str, make: Callable[[object], Edit]) -> None:
        super().__init__(parent, title, lambda: make(self.choice.value()))
        self.choice = Chooser(title)


class ChangeForm(Form):
    def __init__(self, parent: QWidget, library: Library, ledger: Ledger, start: StateChange) -> None:
        """A `start` that the library lacks only fills in the form."""
        is_new = library.record(start.id) is None
        super().__init__(parent, "Record a change" if is_new else "Edit the change", self._edit)
        self._library, self._ledger, self._line = library, ledger, ledger.line
        self._old = None if is_new else start
        self.scene, self.kind, self.category, self.verb, self.message = map(
            Chooser, ("Scene", "Kind", "Category", "Change", "Message")
        )
        self.entity, self.value = LineBox("Entity", "A character, an object or a place"), LineBox("Value")
        suggest(
            self.entity, [name for each in ledger.entities.values() for name in (each.name, *each.aliases)]
        )
        self.entity.setText(entity.name if (entity := ledger.entities.get(start.entity_id)) else "")
        self.value.setText(start.value)
        scenes = enumerate(ledger.line.scenes, 1)
        self.scene.offer([(each.id, f"{number}. {each.name}") for number, each in scenes], start.scene_id)
        self.category.offer([(each, each.capitalize()) for each in Category], start.category)
        self.verb.offer(_VERBS.items(), start.verb)
        self._offer_messages(start.message_id)
        self.scene.chosen.connect(lambda: self._offer_messages(None))
        self.kind.offer(_KINDS, EntityKind.CHARACTER)
        for signal in (self.entity.textChanged, self.category.chosen):
            signal.connect(self._follow_cell)
        self._follow_cell()
        if is_new:
            self.category.chosen.connect(self._offer_usual_verb)
        controls = (self.scene, self.entity, self.kind, self.category, self.verb, self.value, self.message)
        self.lay_out(
            "Record" if is_new else "Save",
            "A name that the ledger does not know yet makes a new entity.",
            *((each.accessibleName(), each) for each in controls),
        )
        (self.value if entity else self.entity).setFocus()

    def _scene(self) -> Scene:
        return self._line.scenes[self.scene.currentIndex()]

    def _offer_usual_verb(self, category: Category) -> None:
        """Picks the category's usual verb, or a new possession would replace all the others."""
        if self.verb.value() != Verb.REMOVE:
            self.verb.offer(_VERBS.items(), Verb.ADD if category in LISTS else Verb.SET)

    def _follow_cell(self) -> None:
        """Only a new entity's kind is chosen here. A value must be spelled as before to be removed."""
        entity = self._ledger.entity_named(self.entity.text())
        if entity or not self.kind.isEnabled():
            self.kind.offer(_KINDS, entity.kind if entity else EntityKind.CHARACTER)
        self.kind.setEnabled(entity is None)
        timelines = self._ledger.timelines(entity.id) if entity else {}
        timeline = timelines.get(Category(str(self.category.value())))
        suggest(self.value, [each.value for each in timeline.changes] if timeline else [])

    def _offer_messages(self, current: str | None) -> None:
        messages = self._line.messages(self._scene())
        options = [(each.id, one_line(f"{each.name}: {each.text}", 70)) for each in messages]
        kept = current if current in dict(options) else None
        self.message.offer([(None, "The whole scene"), *options], kept)
        self.message.setEnabled(bool(messages))

    def _edit(self) -> Edit:
        category, verb = Category(str(self.category.value())), Verb(str(self.verb.value()))
        message_id = str(self.message.value() or "") or None
        kind = EntityKind(str(self.kind.value()))
        new = NewChange(self.entity.text(), category, verb, self.value.text(), message_id, kind=kind)
        if self._old:
            return rewrite_change(self._library, self._old, self._scene(), new)
        return record_changes(self._library, self._scene(), [new])


class EntityForm(Form):
    def __init__(self, parent: QWidget, library: Library, entity: Entity) -> None:
        super().__init__(parent, "Edit the entity" if entity.name else "New entity", self._edit)
        self._library, self._entity = library, entity
        self.name, self.kind = LineBox("Name"), Chooser("Kind")
        self.aliases = KeyChips("Aliases", "Add another name")
        self.search, self.entry = LineBox("Find a lore entry", "Part of its title"), Chooser("Lore entry")
        self.name.setText(entity.name)
        self.kind.offer(_KINDS, entity.kind)
        self.aliases.show_keys(entity.aliases)
        self._offer_entries(entity.entry_id)
        self.search.textEdited.connect(self._search)
        self.lay_out(
            "Save",
            "All these names mean this entity. Upper and lower case do not matter.",
            ("Name", self.name),
            ("Kind", self.kind),
            ("Aliases", self.aliases),
            ("Find lore", self.search),
            ("Lore entry", self.entry),
        )
        self.name.setFocus()

    def _search(self, text: str) -> None:
        self._offer_entries(None)
        self.entry.setCurrentIndex(min(self.entry.count() - 1, 1) if text.strip() else 0)

    def _offer_entries(self, current: str | None) -> None:
        wanted, name = self.search.text().strip().casefold(), self._entity.name.casefold()
        found = [each for each in self._library.all(Entry) if wanted in each.label.casefold()]
        found.sort(key=lambda each: (each.id != current, name not in each.label.casefold()))
        options = [(each.id, one_line(each.label, 70)) for each in islice(found, _MOST_OFFERED)]
        self.entry.offer([(None, "None"), *options], current if current in dict(options) else None)

    def _edit(self) -> Edit:
        changed = replace(
            self._entity,
            name=self.name.text(),
            kind=EntityKind(str(self.kind.value())),
            aliases=self.aliases.keys(),
            entry_id=str(self.entry.value() or "") or None,
        )
        return save_entity(self._library, changed)
