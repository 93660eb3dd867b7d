"""One scene: its text or its range of a chat, and its summary."""

from collections import Counter
from collections.abc import Callable, Sequence

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QWidget

from studio.common.english import counted
from studio.common.errors import StudioError
from studio.continuity.records import Memory, MindTurn, Scene, StateChange
from studio.continuity.scenes import Storyline
from studio.engine.results import Mark
from studio.lore.chat import Chat
from studio.project.edit import Edit
from studio.ui.core.session import Session
from studio.ui.simulate.chat_view import ChatView
from studio.ui.story.focus import StoryFocus
from studio.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    frame,
    label,
    row,
    stacked,
    tool_button,
)
from studio.ui.widgets.choosers import NumberBox
from studio.ui.widgets.empty_state import IconBadge
from studio.ui.widgets.text import LineBox, TextBox
from studio.ui.write.page import PAGE_MARGINS
from studio.workflows.story import stories

_NOUNS = {StateChange: ("change", ""), Memory: ("memory", "memories"), MindTurn: ("impression", "")}


class SceneEditor(QWidget):
    def __init__(self, session: Session, focus: StoryFocus) -> None:
        super().__init__()
        self._session, self._library, self._focus = session, session.library, focus
        self.title = LineBox("The scene’s name", "Untitled scene", "title")
        self.contents = ElidedLabel(look="help")
        self.summary = TextBox("Summary", "Two or three sentences: what happened, and what was decided.")
        self.summary.setFixedHeight(self.summary.fontMetrics().lineSpacing() * 3 + 20)
        self.summary_note = ElidedLabel(look="help")
        self.text = TextBox("The scene’s text", "Write the scene here.")
        self.messages = ChatView()
        self.source = ElidedLabel(look="strong")
        self.first, self.last = (
            NumberBox(name, (1, 1_000_000)) for name in ("First message", "Last message")
        )
        self.stale_text = label(wrap=True)
        self._lay_out()

        self.title.textEdited.connect(
            lambda name: self._apply(lambda scene: stories.rename_scene(scene, name))
        )
        self.text.edited.connect(lambda text: self._apply(lambda scene: stories.set_text(scene, text)))
        self.summary.edited.connect(
            lambda text: self._apply(lambda scene: stories.set_summary(self._library, scene, text))
        )
        for box in (self.first, self.last):
            box.setKeyboardTracking(False)
            box.edited.connect(self._move_ends)

    def show_scene(self, line: Storyline, scene: Scene) -> None:
        self.title.show_text(scene.name)
        self.summary.show_text(scene.summary)
        self.summary_note.setText(f"Written by {scene.model}" if scene.model else "")
        self.contents.setText(
            _tally(stories.notes_of(self._library, scene)) or "Nothing is recorded for this scene yet"
        )
        stale = _tally(stories.stale_in(self._library, scene))
        self.stale_text.setText(f"The text has changed since this was written: {stale}.")
        self.stale_strip.setVisible(bool(stale))
        self._range.setVisible(scene.chat_id is not None)
        self._body.setCurrentWidget(self.text if scene.chat_id is None else self.messages)
        if scene.chat_id is None:
            self.source.setText("Text")
            self.text.show_text(scene.text)
            return
        chat, span = self._library.find(Chat, scene.chat_id), line.span(scene)
        self.source.setText(f"From “{chat.name}”" if chat and span else "Its messages have been deleted")
        self.messages.show_messages(
            line.chats[scene.chat_id][span.start : span.stop], first_number=span.start + 1
        )
        self.first.show_number(span.start + 1)
        self.last.show_number(max(span.stop, 1))

    def _lay_out(self) -> None:
        confirm = button("It is still true", lambda: self._apply(self._confirm_edit), "check")
        badge = IconBadge("clock-counter-clockwise-bold", 16, "warning")
        self.stale_strip = frame(
            row(badge, self.stale_text, confirm, margins=(10, 5, 6, 5), grow=self.stale_text), "warning"
        )
        self._range = frame(
            row(label("Messages", "muted"), self.first, label("to", "muted"), self.last, spacing=6)
        )
        self._body = stacked(self.text, self.messages)
        self.split_button = button("Split here", self._split, "scissors")
        self.split_button.setToolTip(
            "The second scene begins at the cursor, or with the message that you clicked."
        )
        delete = tool_button("trash", "Delete the scene", self.delete)
        extract = button("Extract", self._focus.extraction_requested.emit, "sparkle")
        extract.setToolTip("Asks your language model to propose a summary, memories and ledger changes.")
        self.heading = row(self.title, extract, delete, grow=self.title)
        self.setLayout(
            column(
                self.contents,
                self.heading,
                self.stale_strip,
                4,
                row(label("Summary", "strong"), self.summary_note, STRETCH),
                self.summary,
                6,
                row(self.source, STRETCH, self._range, self.split_button),
                self._body,
                spacing=4,
                margins=PAGE_MARGINS,
                grow=self._body,
            )
        )

    def point_at(self, message_id: str, passage: str) -> None:
        """Marks the passage where it is found, or else the whole message."""
        scene = self._focus.scene
        if scene and scene.chat_id is None and passage:
            self.text.moveCursor(QTextCursor.MoveOperation.Start)
            self.text.find(passage)
        for each in self.messages.messages if scene and scene.chat_id else ():
            start = each.text.find(passage) if passage else -1
            if each.id == message_id or (start >= 0 and not message_id):
                span = (start, start + len(passage)) if start >= 0 else (0, len(each.text))
                self.messages.show_marks([Mark(each.id, *span)])
                self.messages.scroll_to_mark(Mark(each.id, *span))
                return

    def delete(self) -> None:
        if scene := self._focus.scene:
            self._session.apply_and_offer_undo(stories.delete_scene(self._library, scene))

    def _apply(self, make: Callable[[Scene], Edit]) -> None:
        if scene := self._focus.scene:
            self._focus.go_to(scene)  # from now on by identity, not by number
            with self._session.reporting_errors():
                self._session.apply(make(scene))

    def _confirm_edit(self, scene: Scene) -> Edit:
        return stories.confirm(self._library, stories.stale_in(self._library, scene))

    def _move_ends(self) -> None:
        """A box also reports a half-typed number as it is hidden, for a scene that has no messages."""
        if (scene := self._focus.scene) and scene.chat_id:
            self._apply(self._range_edit)

    def _range_edit(self, scene: Scene) -> Edit:
        messages = self._library.storyline(scene.story_id).chats[scene.chat_id or ""]
        first, last = (int(box.value()) for box in (self.first, self.last))
        if not 1 <= first <= last <= len(messages):
            self._focus.scene_changed.emit()
            raise StudioError(
                "The first message cannot come after the last. "
                f"The chat has {counted(len(messages), 'message')}."
            )
        return stories.set_range(scene, messages[first - 1], messages[last - 1])

    def _split(self) -> None:
        """Says where the scene's notes went, since they leave the half that stays in sight."""
        if (scene := self._focus.scene) is None:
            return
        self._focus.go_to(scene)
        with self._session.reporting_errors():
            edit = self._split_edit(scene)
            notes = [each for each in edit.put if isinstance(each, stories.SceneNote)]
            moved = _tally([each for each in notes if each.scene_id != scene.id])
            went = f" These moved to the second half: {moved}." if moved else ""
            self._session.apply_and_offer_undo(edit, f"Split “{scene.name}”.{went}")

    def _split_edit(self, scene: Scene) -> Edit:
        if scene.chat_id is None:
            return stories.split_scene(self._library, scene, self.text.cursor_offset())
        chat = self._library.storyline(scene.story_id).chats[scene.chat_id]
        chosen = self.messages.message_at_cursor()
        return stories.split_scene(self._library, scene, chat.index(chosen) if chosen else 0)


def _tally(drawn: Sequence[Scene | stories.SceneNote]) -> str:
    kinds = Counter(map(type, drawn))
    parts = ["the summary"] * kinds[Scene] + [
        counted(kinds[kind], *nouns) for kind, nouns in _NOUNS.items() if kinds[kind]
    ]
    return ", ".join(parts)
