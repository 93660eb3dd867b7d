"""Where a message is typed."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from studio.ui.session import Session
from studio.ui.simulate.chat_commands import ChatCommands
from studio.ui.widgets.basics import STRETCH, ElidedLabel, button, column, key_pressed, label, row
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.text import TextBox
from studio.workflows.simulation import cards_on_stage

_DRAFT = "draft-message"


class Composer(QWidget):
    def __init__(self, session: Session, commands: ChatCommands) -> None:
        super().__init__()
        self._session, self._commands = session, commands
        self.box = TextBox("Message", "Type a message to see what it fires")
        self.box.setFixedHeight(self.box.fontMetrics().lineSpacing() * 2 + 22)
        self.box.show_text(session.library.preference(_DRAFT, ""))
        self.box.installEventFilter(self)
        self.speaker = Chooser("Speaker")
        self.speaker.setMinimumContentsLength(12)
        self.send_button = button("Add", self.send, "paper-plane-right", primary=True)
        hint = ElidedLabel("Enter adds it; Shift+Enter breaks the line", "help")
        controls = row(label("As", "muted"), self.speaker, hint, STRETCH, self.send_button)
        self.setLayout(column(self.box, controls, spacing=6, margins=(11, 6, 11, 10)))
        self.box.edited.connect(self._note_draft)
        self._note_draft(self.box.text())

    def refresh(self) -> None:
        stage = self._session.stage
        speakers = [
            (stage.user_name, True),
            *((card.name, False) for card in cards_on_stage(self._session.library, stage)),
        ]
        current = self.speaker.value() if self.speaker.value() in speakers else speakers[0]
        self.speaker.offer([(speaker, speaker[0]) for speaker in speakers], current)

    def send(self) -> None:
        speaker = self.speaker.value()
        assert isinstance(speaker, tuple)
        if self.box.text().strip() and self._commands.say(speaker[0], self.box.text(), is_user=speaker[1]):
            self.box.show_text("")
            self._note_draft("")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if key_pressed(event) not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            return False
        if isinstance(event, QKeyEvent) and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            return False
        self.send()
        return True

    def _note_draft(self, text: str) -> None:
        self.send_button.setEnabled(bool(text.strip()))
        if text != self._session.library.preference(_DRAFT, ""):
            self._session.remember(_DRAFT, text)
