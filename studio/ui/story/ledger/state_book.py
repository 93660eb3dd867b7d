"""The state book's form, and the strip that says when the book is out of date."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QFrame, QWidget

from studio.common.english import one_line
from studio.common.errors import StudioError
from studio.continuity.records import Category, Scene
from studio.lore.book import Book
from studio.lore.entry import Entry
from studio.project.edit import Change, Edit
from studio.project.library import Library
from studio.ui.core.session import Session
from studio.ui.story.focus import StoryFocus
from studio.ui.story.ledger.dialogs import Form
from studio.ui.widgets.basics import button, captioned, column, delay, label, row
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.empty_state import IconBadge
from studio.ui.widgets.text import LineBox, TextBox
from studio.workflows.story.ledger import state_book
from studio.workflows.story.ledger.ledger import ledger_of
from studio.workflows.story.ledger.state_book import StateChoices

_PAUSE_MS = 300
_MOST_PREVIEWED = 40


class StateForm(Form):
    def __init__(self, parent: QWidget, library: Library, scene: Scene) -> None:
        super().__init__(parent, "Write the state into a book", self._edit)
        self._library, self._ledger = library, ledger_of(library, scene.story_id)
        story = self._ledger.line.story
        stored = state_book.choices_of(library, story)
        self.book, self.after = Chooser("Book"), Chooser("State after")
        self.book.offer(state_book.book_options(library, story), stored.book_id)
        scenes = {each.id: each for each in (library.find(Scene, stored.scene_id), scene) if each}
        fixed = [(each.id, f"“{one_line(each.name, 40)}”") for each in scenes.values()]
        self.after.offer([("", "Always the last scene"), *fixed], stored.scene_id)
        self.templates = {each: LineBox(f"Sentence for {each}", "Left out") for each in Category}
        self.preview = TextBox("Preview")
        self.preview.setReadOnly(True)
        for category, box in self.templates.items():
            box.setText(stored.templates[category])
            box.setMinimumWidth(290)
            box.textChanged.connect(self._show_preview)
        self.after.chosen.connect(self._show_preview)
        lines = ((category.capitalize(), box) for category, box in self.templates.items())
        preview = column(label("Preview", "caption"), self.preview, grow=self.preview)
        advice = (
            "Each entity gets an entry near the chat’s end, with its name and aliases as keys. "
            "Writing again replaces the text of those entries."
        )
        self.resize(860, 560)
        self.add_accept("Write")
        choices = captioned(("Book", self.book), ("State after", self.after), *lines)
        self.fill(
            row(choices, preview, spacing=18, grow=preview), label(advice, "help", wrap=True), self.complaint
        )
        self.complaint.hide()
        self._show_preview()

    def _choices(self) -> StateChoices:
        templates = {category: box.text() for category, box in self.templates.items()}
        return StateChoices(str(self.book.value() or ""), str(self.after.value() or ""), templates)

    def _show_preview(self) -> None:
        texts = [each for each in state_book.state_texts(self._ledger, self._choices()).values() if each]
        self.preview.setPlainText("\n\n".join(texts[:_MOST_PREVIEWED]))

    def _edit(self) -> Edit:
        return state_book.write_state(self._library, self._ledger.line.story, self._choices())


class StateStrip(QFrame):
    def __init__(self, session: Session, focus: StoryFocus, page: QWidget) -> None:
        super().__init__()
        self._session, self._library, self._focus, self._page = session, session.library, focus, page
        self.text = label(wrap=True)
        self.refresh_button = button("Refresh", self._write)
        self.send_button = button("Refresh and send…", lambda: self._write(sends=True), "paper-plane-tilt")
        self.send_button.setToolTip("Refreshes the book, and sends it to SillyTavern.")
        parts = IconBadge("book-open", 16, "accent"), self.text, self.refresh_button, self.send_button
        self.setLayout(row(*parts, margins=(14, 5, 8, 5), grow=self.text))
        self.setProperty("look", "info")
        self.hide()
        self._pause = delay(self, _PAUSE_MS, self._judge)
        focus.changed.connect(self._pause.start)
        session.changed.connect(self._note_change)
        session.closing.connect(self._pause.stop)
        page.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._pause.start()
        return False

    def _note_change(self, change: Change) -> None:
        if change.touches(Entry, Book):
            self._pause.start()

    def _judge(self) -> None:
        if self._page.isVisible():
            book = state_book.stale_book(self._library, story) if (story := self._focus.story) else None
            self.text.setText(f"The state in “{one_line(book.name, 60)}” is out of date." if book else "")
            self.setVisible(book is not None)

    def _write(self, *, sends: bool = False) -> None:
        if story := self._focus.story:
            choices, session = state_book.choices_of(self._library, story), self._session
            try:
                edit = state_book.write_state(self._library, story, choices)
            except StudioError as error:
                session.report(str(error))
                return
            self.hide()
            if sends:
                session.apply(edit).then(lambda _: session.navigator.to_sending.emit(edit.first(Book).id))
            else:
                session.apply_and_offer_undo(edit)
