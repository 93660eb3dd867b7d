"""Leads from the palette to a field of an entry or a card, or to a setting."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtWidgets import QWidget

from studio.continuity.layers import LAYERS
from studio.hosts.registry import host_of
from studio.lore import fields
from studio.lore.card import Card
from studio.lore.card_fields import CardField
from studio.lore.entry import Entry
from studio.lore.features import Feature
from studio.lore.field import Field
from studio.ui.feature import Shell
from studio.ui.simulate.budget_dialog import BudgetDialog, budget_fields
from studio.ui.simulate.profile_dialog import ProfileDialog, settings_of
from studio.ui.tree.items import entries_in
from studio.ui.tree.panel import TreePanel
from studio.ui.widgets.basics import Handler
from studio.ui.widgets.field_editors import FieldEditor
from studio.ui.widgets.reveal import reveal
from studio.ui.write.workspace import WriteWorkspace


class FieldPlace(NamedTuple):
    field: Field[Any]
    where: str
    go: Handler


def field_places(shell: Shell) -> Iterator[FieldPlace]:
    host = host_of(shell.session.resolved.profile)
    layers = {field: layer.label for layer in LAYERS for field in layer.fields}
    for field in budget_fields(host):
        yield FieldPlace(field, "Budget", partial(_to_budget, shell, field))
    priority = [fields.PRIORITY] if Feature.PRIORITY in host.features else []
    for field in (*fields.ENTRY_FIELDS, *priority, fields.NOTES):
        where = f"Entry › {field.section}" if field.section else "Entry"
        yield FieldPlace(field, where, partial(_to_entry_field, shell, field))
    for field, page in settings_of(host).items():
        yield FieldPlace(field, f"Settings › {layers.get(field, page)}", partial(_to_setting, shell, field))


def _to_budget(shell: Shell, field: Field[Any]) -> None:
    dialog = BudgetDialog(shell, shell.session, shell.engine)
    dialog.present()
    reveal(next(each for each in dialog.findChildren(FieldEditor) if each.field is field))


def _to_setting(shell: Shell, field: Field[Any]) -> None:
    dialog = ProfileDialog(shell, shell.session, shell.engine)
    dialog.present()
    dialog.go_to(field)


def _to_entry_field(shell: Shell, field: Field[Any]) -> None:
    """Opens the first of the selected entries, or else the project's first."""
    session = shell.session
    entries = entries_in(shell.part(TreePanel).tree.selected_items()) or session.library.all(Entry)
    if not entries:
        session.announce(f"“{field.label}” is a field of an entry. Add an entry first.")
        return
    session.navigator.to_record.emit(entries[0].id)
    page = shell.part(WriteWorkspace).entry_page
    controls: dict[Field[Any], QWidget] = {
        fields.TITLE: page.title,
        fields.CONTENT: page.text,
        fields.KEYS: page.keys.box,
        fields.CONSTANT: page.constant,
        fields.DISABLED: page.switch,
        fields.NOTES: page.notes,
        **page.rules.editors,
    }
    if field.section == fields.PLACEMENT and controls[field].isHidden():
        session.announce(f"“{field.label}” is not used at this entry’s position. Change the position first.")
        field = fields.POSITION
    reveal(controls[field])


def to_card_field(shell: Shell, field: CardField[Any]) -> None:
    """Opens the selected card, or else the one in the chat, or else the project's first."""
    session = shell.session
    chosen = shell.part(TreePanel).tree.only_selected(Card) or session.resolved.card
    card = session.library.find(Card, chosen.id) if chosen else None
    if (card := card or next(iter(session.library.all(Card)), None)) is None:
        session.announce(f"“{field.label}” is a field of a card. Add a card first.")
        return
    session.navigator.to_record.emit(card.id)
    shell.part(WriteWorkspace).card_page.go_to(field)
