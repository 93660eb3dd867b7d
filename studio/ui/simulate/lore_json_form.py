"""terva's settings: whose lore.json governs the replay, and each book's own."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from studio.common.english import counted, one_line
from studio.engine.request import BoundBook
from studio.formats.terva import lore_json
from studio.hosts.terva import settings
from studio.hosts.terva.settings import Discovery
from studio.lore.book import Book
from studio.lore.field import Field
from studio.project.edit import Edit
from studio.ui.core.session import Session
from studio.ui.widgets.basics import STRETCH, check_box, column, frame, label, row
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.field_editors import FieldEditor, editor_for
from studio.workflows.simulate.simulation import request_for


class LoreJsonForm(QWidget):
    """The form edits books, not the profile, so that an export has what the replay had."""

    def __init__(self, session: Session, trust: QWidget) -> None:
        super().__init__()
        self._session = session
        self._book_id: object = None
        self.winner = label(look="strong", wrap=True)
        self.in_force = label(look="muted", wrap=True)
        self.book = Chooser("Book")
        self.has_file = check_box("It has a lore.json")
        self.editors = {field.name: self._editor(field) for field in lore_json.LORE_JSON}
        rule = label(
            "One lore.json governs all books: the first of project, personal and bundle. "
            "A card can change its depth and budget, and switch recursion on.",
            "help",
            wrap=True,
        )
        verdict = frame(column(self.winner, self.in_force, spacing=4, margins=12), "card")
        chooser = column(label("Settings of the book"), self.book, spacing=3)
        columns = row(spacing=26)
        columns.addLayout(column(trust, verdict, rule, STRETCH, spacing=12), 1)
        columns.addLayout(column(chooser, self.has_file, *self.editors.values(), STRETCH, spacing=12), 1)
        self.setLayout(columns)
        self.book.chosen.connect(self._choose)
        self.has_file.clicked.connect(self._give_file)

    def refresh(self) -> None:
        request = request_for(self._session.library, self._session.resolved, "")
        found = settings.discover(request.books, request.cards[0], request.profile)
        self.winner.setText(_winner(found))
        self.in_force.setText(_in_force(settings.settle(found, request.profile)))
        listed = {each.lorebook.book.id: each for each in (*found.folders, found.in_card) if each}
        chosen = listed.get(str(self._book_id)) or found.governing or next(iter(listed.values()), None)
        self._book_id = chosen.lorebook.book.id if chosen else None
        options = [(book_id, f"{_name(each)}: {_standing(each, found)}") for book_id, each in listed.items()]
        self.book.offer(options or [(None, "No book takes part")], self._book_id)
        self._show_book(chosen.lorebook.book if chosen else None, is_in_card=chosen is found.in_card)

    def _show_book(self, book: Book | None, *, is_in_card: bool) -> None:
        self.has_file.setVisible(book is not None and not is_in_card)
        self.has_file.setChecked(book is not None and lore_json.has_lore_json(book))
        for editor in self.editors.values():
            editor.setVisible(
                book is not None and (editor.field in lore_json.CARD_SETTINGS or not is_in_card)
            )
            editor.show_value(editor.field.read(book.values if book else {}))

    def _editor(self, field: Field[Any]) -> FieldEditor:
        editor = editor_for(field)
        editor.edited.connect(partial(self._set, field.name))
        return editor

    def _choose(self, book_id: object) -> None:
        self._book_id = book_id
        self.refresh()

    def _set(self, name: str, value: Any) -> None:
        if book := self._session.library.find(Book, str(self._book_id)):
            changed = replace(book, values={**book.values, name: value})
            self._session.apply(Edit("change lore.json", [changed], merge_key=(book.id, name)))

    def _give_file(self, wanted: bool) -> None:
        if wanted:
            self._set(lore_json.HAS_LORE_JSON, True)
        elif book := self._session.library.find(Book, str(self._book_id)):
            gone = {lore_json.HAS_LORE_JSON, *self.editors}
            values = {name: value for name, value in book.values.items() if name not in gone}
            self._session.apply(Edit("remove lore.json", [replace(book, values=values)]))


def _name(bound: BoundBook) -> str:
    return one_line(bound.lorebook.book.name, 40)


def _winner(found: Discovery) -> str:
    if governing := found.governing:
        return f"The lore.json of “{_name(governing)}” wins, in the {settings.TIERS[governing.tier]} tier."
    unless = ", except where the card sets its own" if found.in_card else ""
    return f"No book has a lore.json in force, so terva’s defaults apply{unless}."


def _standing(bound: BoundBook, found: Discovery) -> str:
    if bound is found.in_card:
        return "in the card"
    if found.is_untrusted(bound) or not bound.lorebook.book.enabled:
        return "not loaded"
    if bound is found.governing:
        return "wins"
    return "passed over" if lore_json.has_lore_json(bound.lorebook.book) else "no lore.json"


def _in_force(now: settings.TervaSettings) -> str:
    parts = (
        f"{counted(now.depth, 'message')} scanned",
        f"a budget of {now.budget:,}" if now.budget else "no budget",
        "recursion" if now.recursive else "no recursion",
        "whole words" if now.whole_words else "parts of words match",
        "letter case matters" if now.case_sensitive else "any letter case",
    )
    return f"In force: {', '.join(parts)}."
