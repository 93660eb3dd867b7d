"""Chooses how texts are embedded, for all of this user's projects."""

import asyncio

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from studio.common.errors import StudioError
from studio.services.models import embeddings_device
from studio.services.models.embeddings import KEY_VARIABLE, EmbeddingSettings, Mode
from studio.services.models.endpoint import keep_key, key_for
from studio.services.secrets import check_may_send
from studio.ui.core.session import Session
from studio.ui.widgets.basics import check_box, column, frame, label
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.dialogs import Dialog, answer_of
from studio.ui.widgets.text import LineBox, SecretBox

_MODES = {
    Mode.OFF: "Off: keywords only",
    Mode.DEVICE: "On this device",
    Mode.ENDPOINT: "An OpenAI-compatible endpoint",
}


class EmbeddingDialog(Dialog):
    def __init__(self, parent: QWidget, settings: EmbeddingSettings) -> None:
        super().__init__(parent, "Embeddings", 520)
        self.settings = settings
        self.mode = Chooser("Embeddings")
        self.mode.offer(_MODES.items(), settings.mode)
        self.address = LineBox("Address", "https://api.openai.com/v1")
        self.address.setText(settings.address)
        self.model = LineBox("Model")
        self.model.setText(settings.model)
        self.key = SecretBox("Key", self.address, "Leave empty to keep the current one, or if none is needed")
        self.forget_key = check_box("Remove this address’s key from the keyring")
        self.problem = label(look="problem", wrap=True)
        self.device_advice = label(embeddings_device.missing_runtime(), "problem", wrap=True)
        self.device_advice.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self._pages = self._make_pages()
        self.mode.currentIndexChanged.connect(self._show_page)
        self.add_accept("OK")
        self.fill(
            label("For all your projects on this computer.", "muted"),
            self.mode,
            *self._pages,
            self.problem,
        )
        self._show_page()
        self.mode.setFocus()

    def accept(self) -> None:
        mode, before = list(_MODES)[self.mode.currentIndex()], self.settings
        typed = (
            (self.address.text(), self.model.text())
            if mode is Mode.ENDPOINT
            else (before.address, before.model)
        )
        try:
            chosen = EmbeddingSettings(mode, *typed).checked()
            if mode is Mode.ENDPOINT and self.key.text().strip():
                check_may_send(chosen.address, "key")
            self.settings = chosen
        except StudioError as error:
            self.problem.setText(str(error))
        else:
            super().accept()

    def _show_page(self) -> None:
        for number, page in enumerate(self._pages):
            page.setVisible(number == self.mode.currentIndex())
        if layout := self.layout():
            layout.activate()
            self.resize(self.width(), layout.totalHeightForWidth(self.width()))

    def _make_pages(self) -> list[QFrame]:
        off = "Recall uses the words that a memory shares with a scene. Nothing is downloaded or sent."
        device = (
            f"all-MiniLM-L6-v2 ({embeddings_device.MEGABYTES} MB) is downloaded from Hugging Face once, "
            "when you first embed. Your text stays on this computer. It is made for English."
        )
        endpoint = (
            "The key is kept in the system’s keyring, for this address alone. Memories, and the text "
            "that they are recalled for, are sent only after you press “Embed the rest” or “Use similarity”."
        )
        fields = (label("Address"), self.address, label("Model"), self.model, label("Key"), self.key)
        pages = (
            (label(off, wrap=True),),
            (label(device, wrap=True), self.device_advice),
            (*fields, self.forget_key, label(endpoint, "help", wrap=True)),
        )
        return [frame(column(*parts, spacing=6)) for parts in pages]


async def choose_embeddings(parent: QWidget, session: Session) -> None:
    dialog = EmbeddingDialog(parent, EmbeddingSettings.load())
    if not await answer_of(dialog):
        return
    settings, key, forget = dialog.settings, dialog.key.text().strip(), dialog.forget_key.isChecked()
    settings.save()
    session.setup_changed.emit()
    if settings.mode is Mode.ENDPOINT:
        if forget:
            await asyncio.to_thread(key_for(settings.address, KEY_VARIABLE).forget)
        await asyncio.to_thread(keep_key, key, settings.address, KEY_VARIABLE)
