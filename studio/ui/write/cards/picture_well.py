"""A card's picture, as a button that changes it and a place to drop another."""

import asyncio
from pathlib import Path

from PySide6.QtCore import QBuffer, QByteArray, QMimeData, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImageReader, QImageWriter
from PySide6.QtWidgets import QMenu, QToolButton

from studio.common.errors import StudioError
from studio.formats.cards.edits import bare_picture
from studio.formats.io import png
from studio.formats.io.files import errors_named, file_bytes
from studio.lore.card import Card, Picture
from studio.ui import settings
from studio.ui.core.session import Session
from studio.ui.widgets.basics import add_action, row
from studio.ui.widgets.dialogs import ask_files
from studio.ui.write.portrait import Portrait
from studio.workflows.write import cards_and_personas

_FILTERS = "Pictures (*.png *.apng *.jpg *.jpeg *.webp);;All files (*)"


def read_picture(path: Path) -> bytes:
    """As a PNG. One that is a PNG already is not encoded again."""
    with errors_named(path.name):
        data = file_bytes(path)
    bare = bare_picture(data, path.name) if data.startswith(png.SIGNATURE) else None
    source, target = QBuffer(), QBuffer()
    source.setData(QByteArray(bare or data))
    reader = QImageReader(source)
    reader.setAutoTransform(True)  # a camera stores its photographs sideways, with a note to turn them
    image = reader.read()
    if image.isNull():
        cause = "it is damaged or too large" if reader.format() else "it is not a PNG, JPEG or WebP"
        raise StudioError(f"{path.name}: this cannot be the card’s picture: {cause}.")
    if bare:
        return bare
    if not QImageWriter(target, QByteArray(b"png")).write(image):
        raise StudioError(f"{path.name}: the picture could not be converted to PNG.")
    return bytes(target.data().data())


class PictureWell(QToolButton):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._card_id: str | None = None
        self.portrait = Portrait(78, 104, session.tasks)
        self.portrait.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        menu = QMenu(self)
        add_action(menu, "Choose a picture…", lambda: session.tasks.start(self._ask()), "image")
        self._remove = add_action(menu, "Remove the picture", lambda: self._set(self._card_id, None), "trash")
        self.setMenu(menu)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setLayout(row(self.portrait, margins=2))
        self.setFixedSize(self.portrait.width() + 4, self.portrait.height() + 4)
        self.setAccessibleName("Change the picture")
        self.setToolTip("Click to change the picture, or drop one here.")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAcceptDrops(True)

    def show_card(self, card: Card) -> None:
        self._card_id = card.id
        self.portrait.show_picture(self._session.library.find(Picture, card.picture_id))
        self._remove.setEnabled(card.picture_id is not None)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _lone_file(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _lone_file(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self._session.tasks.start(self._take(path))

    async def _ask(self) -> None:
        for path in await ask_files(self, "Choose a picture", _FILTERS):
            settings.note_folder_of(path)
            await self._take(path)

    async def _take(self, path: Path) -> None:
        card_id = self._card_id  # another card may be open by the time it has been read
        self._set(card_id, await asyncio.to_thread(read_picture, path))

    def _set(self, card_id: str | None, data: bytes | None) -> None:
        if card := self._session.library.find(Card, card_id):
            self._session.apply(cards_and_personas.set_picture(self._session.library, card, data))


def _lone_file(data: QMimeData) -> Path | None:
    paths = [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
    return paths[0] if len(paths) == 1 and not paths[0].is_dir() else None
