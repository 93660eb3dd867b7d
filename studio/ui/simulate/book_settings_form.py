"""For a host that keeps its settings beside books: whose settings govern the replay, and each book's own."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from studio.common.english import one_line
from studio.engine.host import SettingsFile
from studio.lore.book import Book
from studio.lore.field import Field
from studio.ui.core.session import Session
from studio.ui.widgets.basics import STRETCH, check_box, column, frame, label, row
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.field_editors import FieldEditor, editor_for
from studio.workflows.simulate.profiles import remove_book_settings, set_book_setting
from studio.workflows.simulate.simulation import request_for


class BookSettingsForm(QWidget):
    """The form edits books, not the profile, so that an export has what the replay had."""

    def __init__(
        self,
        session: Session,
        file: SettingsFile,
        fields: Sequence[Field[Any]],
        profile_editors: Sequence[QWidget] = (),
    ) -> None:
        super().__init__()
        self._session, self._file = session, file
        self._book_id: object = None
        self.winner = label(look="strong", wrap=True)
        self.in_force = label(look="muted", wrap=True)
        self.book = Chooser("Book")
        self.has_file = check_box(f"It has a {file.name}")
        self.editors = {field.name: self._editor(field) for field in fields}
        rule = label(file.help, "help", wrap=True)
        verdict = frame(column(self.winner, self.in_force, spacing=4, margins=12), "card")
        chooser = column(label("Settings of the book"), self.book, spacing=3)
        columns = row(spacing=26)
        columns.addLayout(column(*profile_editors, verdict, rule, STRETCH, spacing=12), 1)
        columns.addLayout(column(chooser, self.has_file, *self.editors.values(), STRETCH, spacing=12), 1)
        self.setLayout(columns)
        self.book.chosen.connect(self._choose)
        self.has_file.clicked.connect(self._give_file)

    def refresh(self) -> None:
        found = self._file.in_force(request_for(self._session.library, self._session.resolved, ""))
        self.winner.setText(found.source)
        self.in_force.setText(found.summary)
        listed = {each.book.id: each for each in found.books}
        chosen = listed.get(str(self._book_id)) or listed.get(found.governing_id or next(iter(listed), ""))
        self._book_id = chosen.book.id if chosen else None
        options = [(each.book.id, f"{one_line(each.book.name, 40)}: {each.status}") for each in found.books]
        self.book.offer(options or [(None, "No book is in use")], self._book_id)
        self.has_file.setVisible(chosen is not None and chosen.has_file is not None)
        self.has_file.setChecked(bool(chosen and chosen.has_file))
        for editor in self.editors.values():
            editor.setVisible(chosen is not None and editor.field in chosen.fields)
            editor.show_value(editor.field.read(chosen.book.values if chosen else {}))

    def _editor(self, field: Field[Any]) -> FieldEditor:
        editor = editor_for(field)
        editor.edited.connect(partial(self._set, field.name))
        return editor

    def _choose(self, book_id: object) -> None:
        self._book_id = book_id
        self.refresh()

    def _set(self, name: str, value: Any) -> None:
        if book := self._session.library.find(Book, str(self._book_id)):
            self._session.apply(set_book_setting(book, self._file.name, name, value))

    def _give_file(self, wanted: bool) -> None:
        if wanted:
            self._set(self._file.marker, True)
        elif book := self._session.library.find(Book, str(self._book_id)):
            gone = {self._file.marker, *(field.name for field in self._file.fields)}
            self._session.apply(remove_book_settings(book, self._file.name, gone))
