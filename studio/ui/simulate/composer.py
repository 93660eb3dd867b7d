"""Where a message is typed."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from studio.ui.core.session import Session, ViewState
from studio.ui.simulate.chat_commands import ChatCommands
from studio.ui.theme.shortcuts import native
from studio.ui.widgets.basics import key_pressed, row, tool_button
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.text import TextBox
from studio.workflows.simulate.simulation import active_cards

_DRAFT = ViewState("draft-message", "")
_MOST_LINES = 5


class Composer(QWidget):
    def __init__(self, session: Session, commands: ChatCommands) -> None:
        super().__init__()
        self._session, self._commands = session, commands
        self.box = TextBox("Message", "Type a message to see what it fires", own_undo=True)
        self.box.document().setDocumentMargin(5)
        self.box.document().documentLayout().documentSizeChanged.connect(self._fit_box)
        self.box.show_text(session.recall(_DRAFT))
        self.box.installEventFilter(self)
        self.speaker = Chooser("Speaker")
        self.speaker.setMinimumContentsLength(8)
        self.speaker.setToolTip("Who says it")
        self.send_button = tool_button("paper-plane-right", "Add the message", self.send, "Return")
        self.box.setToolTip(f"{native('Shift+Return')} breaks the line.")
        self.setLayout(
            row(self.speaker, self.box, self.send_button, spacing=6, margins=(11, 6, 8, 8), grow=self.box)
        )
        self.box.edited.connect(self._note_draft)
        self._note_draft(self.box.text())
        self._fit_box()

    def refresh(self) -> None:
        resolved = self._session.resolved
        speakers = [
            (resolved.user_name, True),
            *((card.name, False) for card in active_cards(self._session.library, resolved)),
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
        if event.type() == QEvent.Type.FontChange:
            self._fit_box()
        if key_pressed(event) not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            return False
        if isinstance(event, QKeyEvent) and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            return False
        self.send()
        return True

    def _fit_box(self) -> None:
        lines = min(max(self.box.document().lineCount(), 1), _MOST_LINES)
        self.box.setFixedHeight(self.box.fontMetrics().lineSpacing() * lines + 14)

    def _note_draft(self, text: str) -> None:
        self.send_button.setEnabled(bool(text.strip()))
        if text != self._session.recall(_DRAFT):
            self._session.remember(_DRAFT, text)
