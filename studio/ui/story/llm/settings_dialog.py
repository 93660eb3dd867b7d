"""Chooses the language model, for all of this user's projects."""

import asyncio

from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from studio.common.english import counted
from studio.common.errors import StudioError
from studio.services.models.chat_model import (
    CONTEXT_LIMITS,
    KEY_VARIABLE,
    PRESETS,
    SECONDS_LIMITS,
    ChatModel,
    ModelSettings,
)
from studio.services.models.endpoint import clean_address, keep_key, key_for
from studio.services.secrets import check_may_send
from studio.ui.core.session import Session
from studio.ui.story.llm.ask_button import AskButton
from studio.ui.widgets.basics import STRETCH, captioned, check_box, column, label, restyle, row
from studio.ui.widgets.choosers import Chooser, NumberBox
from studio.ui.widgets.dialogs import Dialog, answer_of
from studio.ui.widgets.text import LineBox, SecretBox
from studio.workflows.story.llm import extracting

_OTHER = "other"


class ModelDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, settings: ModelSettings) -> None:
        super().__init__(parent, "Language model", 620)
        self.settings = settings
        self.server = Chooser("Server")
        self.address = LineBox("Address", "The address of any OpenAI-compatible server")
        self.address.setText(settings.address)
        self.key = SecretBox(
            "Key", self.address, "Leave it empty to keep the saved key, or if no key is needed"
        )
        self.forget_key = check_box("Remove this address’s key from the keyring")
        self.model = Chooser("Model")
        self.model.setEditable(True)
        self.model.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.model.setEditText(settings.model)
        self.context = NumberBox("Context size", CONTEXT_LIMITS)
        self.context.show_number(settings.context)
        self.seconds = NumberBox("Time-out", SECONDS_LIMITS)
        self.seconds.show_number(settings.seconds)
        self.automatic = check_box(
            "Extract new scenes automatically, without asking", checked=settings.automatic
        )
        self.lister = AskButton(session, "List models", self._list, "list")
        self.tester = AskButton(session, "Test the connection", self._test, "lightning")
        self.outcome = label(wrap=True)
        self.outcome.setMinimumHeight(self.fontMetrics().lineSpacing() * 4)
        self.add_accept("OK")
        about = (
            "A model is optional, and is used for all your projects. Story text is sent only when you ask."
        )
        test = row(column(STRETCH, self.tester, STRETCH), self.outcome, spacing=12, grow=self.outcome)
        self.fill(label(about, "muted", wrap=True), self._form(), self.automatic, test)
        self.server.chosen.connect(self._choose_server)
        self.address.textChanged.connect(self._show_server)
        for each in (self.lister, self.tester):
            each.failed.connect(lambda text: self._say(text, "problem"))
        self._show_server()

    def accept(self) -> None:
        try:
            self.settings = self._typed().checked()
            if self.settings.address and self.key.text().strip():
                check_may_send(self.settings.address, "key")
        except StudioError as error:
            self._say(str(error), "problem")
        else:
            super().accept()

    def _form(self) -> QGridLayout:
        keeping = "It is kept in the system’s keyring, and is sent only to this address."
        lines = {
            "Server": row(self.server),
            "Address": row(self.address),
            "Key": row(self.key),
            "": column(label(keeping, "help", wrap=True), self.forget_key, spacing=4),
            "Model": row(self.model, self.lister, grow=self.model),
            "Context size": row(
                self.context,
                label("tokens. Use the server’s value. Long scenes are split to fit.", "help"),
                STRETCH,
            ),
            "Time-out": row(self.seconds, label("seconds for one answer", "help"), STRETCH),
        }
        for box in (self.context, self.seconds):
            box.setFixedWidth(110)
        form = captioned(*lines.items())
        form.setVerticalSpacing(8)
        return form

    def _typed(self) -> ModelSettings:
        numbers = int(self.context.value()), self.seconds.value()
        return ModelSettings(
            self.address.text(), self.model.currentText(), *numbers, self.automatic.isChecked()
        )

    def _choose_server(self, address: str) -> None:
        if address == _OTHER:
            self.address.setFocus()
            self.address.selectAll()
        elif address != self.address.text():
            self.model.offer([], None)
            self.model.clearEditText()
            self.address.setText(address)

    def _show_server(self) -> None:
        options = {
            "": "None: no model",
            **{address: name for name, address in PRESETS.items()},
            _OTHER: "Another",
        }
        typed = self.address.text().strip()
        self.server.offer(options.items(), typed if typed in options else _OTHER)
        self.lister.cancel()
        self.tester.cancel()
        self._say("")

    def _say(self, text: str, look: str = "") -> None:
        restyle(self.outcome, "look", look)
        self.outcome.setText(text)

    async def _list(self) -> None:
        clean_address(self.address.text())
        names = await extracting.list_models(ChatModel(self._typed(), self.key.text()))
        typed = self.model.currentText()
        self.model.offer([(each, each) for each in names], typed if typed in names else names[0])
        self._say(f"The server has {counted(len(names), 'model')}.")

    async def _test(self) -> None:
        clean_address(self.address.text())
        self._say("")
        self._say(await extracting.try_out(ChatModel(self._typed().checked(), self.key.text())))


async def choose_model(parent: QWidget, session: Session) -> ModelSettings | None:
    """Returns the chosen settings, or None if the user cancels or wants no model."""
    before = ModelSettings.load()
    dialog = ModelDialog(parent, session, before)
    if not await answer_of(dialog):
        return None
    settings, key, forget = dialog.settings, dialog.key.text().strip(), dialog.forget_key.isChecked()
    settings.save()
    if forget and (address := settings.address or before.address):
        await asyncio.to_thread(key_for(address, KEY_VARIABLE).forget)
    if not settings.address:
        return None
    await asyncio.to_thread(keep_key, key, settings.address, KEY_VARIABLE)
    return settings


async def ready_model(parent: QWidget, session: Session) -> ChatModel | None:
    """Returns the user's model, and asks them to set one up if there is none."""
    stored = ModelSettings.load()
    settings = stored if stored.address else await choose_model(parent, session)
    return ChatModel(settings) if settings else None
