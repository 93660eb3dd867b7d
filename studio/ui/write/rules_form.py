"""An entry's rules, in sections that fold away."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from studio.hosts.registry import host_of
from studio.lore import fields
from studio.lore.entry import Entry
from studio.lore.features import Feature
from studio.lore.field import Field, Kind
from studio.lore.fields import Position
from studio.lore.profile import Profile
from studio.ui.widgets.basics import STRETCH, column
from studio.ui.widgets.field_editors import CharacterFilterEditor, FieldEditor, editor_for, options_for
from studio.ui.widgets.section import Section
from studio.workflows.simulate.profiles import tag_names
from studio.workflows.write.bulk import MIXED, shared_items, shared_value

_AFTER_ORDER = fields.ENTRY_FIELDS.index(fields.ORDER) + 1
_FIELDS = (*fields.ENTRY_FIELDS[:_AFTER_ORDER], fields.PRIORITY, *fields.ENTRY_FIELDS[_AFTER_ORDER:])
# These mean nothing at other positions.
_NEEDS_POSITION = {
    fields.DEPTH: Position.AT_DEPTH,
    fields.ROLE: Position.AT_DEPTH,
    fields.OUTLET_NAME: Position.OUTLET,
}
# Switches that only matter through another field, which speaks for them in a heading.
_UNSUMMARISED = (fields.SELECTIVE, fields.USE_PROBABILITY, fields.ADD_MEMO)


class RulesForm(QFrame):
    edited = Signal(object, object)  # the field, and its new value

    def __init__(self, *, live: bool = True) -> None:
        super().__init__()
        self.editors: dict[Field[Any], FieldEditor] = {}
        self.sections: dict[str, Section] = {}
        for title in fields.SECTIONS:
            editors = [self._add_editor(field) for field in _FIELDS if field.section == title]
            self.sections[title] = Section(title, *editors)
        for editor in () if live else self.editors.values():
            editor.wait_until_finished()
        self.sections[fields.PLACEMENT].heading.setChecked(True)
        self.setProperty("look", "rail")
        self.setLayout(column(*self.sections.values(), STRETCH, spacing=0))

    def show_entries(self, entries: Sequence[Entry], profile: Profile) -> None:
        characters = self.editors[fields.CHARACTER_FILTER]
        assert isinstance(characters, CharacterFilterEditor)
        characters.tag_names = tag_names(profile)
        values = {field: shared_value(entries, field) for field in self.editors}
        if Feature.PRIORITY not in host_of(profile).features:
            self.editors[fields.PRIORITY].hide()
            del values[fields.PRIORITY]
        for field in values:
            editor = self.editors[field]
            if values[field] is MIXED:
                editor.show_mixed(
                    shared_items(entries, field) if field.kind in (Kind.KEYS, Kind.CHOICES) else []
                )
            else:
                editor.show_value(values[field])
            editor.setVisible(values[fields.POSITION] is MIXED or _applies(field, entries[0]))
        for title, section in self.sections.items():
            own = [field for field in values if field.section == title]
            phrases = [_phrase(field, entries[0]) for field in own if values[field] is not MIXED]
            mixed = len(own) - len(phrases)
            section.show_summary(", ".join(filter(None, [f"{mixed} mixed" if mixed else "", *phrases])))

    def _add_editor(self, field: Field[Any]) -> FieldEditor:
        editor = self.editors[field] = editor_for(field)
        editor.edited.connect(lambda value: self.edited.emit(field, value))
        return editor


def _applies(field: Field[Any], entry: Entry) -> bool:
    return field not in _NEEDS_POSITION or entry.get(fields.POSITION) == _NEEDS_POSITION[field]


def _phrase(field: Field[Any], entry: Entry) -> str:
    """Returns a few words for a value that is out of the ordinary."""
    value, name = entry.get(field), field.label.lower()
    if value == field.default or field in _UNSUMMARISED or not _applies(field, entry):
        return ""
    if field is fields.PROBABILITY:
        return f"{value or 0:g}%" if entry.get(fields.USE_PROBABILITY) else ""
    match field.kind:
        case Kind.CHOICE:
            return dict(options_for(field, value))[value].partition(":")[0].lower()
        case Kind.OVERRIDE:
            return name if value else f"{name} off"
        case Kind.LINE:
            return " ".join(value.split())
        case Kind.NUMBER | Kind.OPTIONAL_NUMBER:
            return "" if field.section == fields.TIMING and not value else f"{name} {value}"
        case Kind.CHARACTER_FILTER:
            return name if value.get("names") or value.get("tags") else ""
        case Kind.KEYS:
            return name if any(value) else ""
        case _:
            return name
