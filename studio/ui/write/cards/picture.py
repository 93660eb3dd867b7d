"""A card's picture: showing it, and choosing or dropping another."""

import asyncio
from pathlib import Path

from PySide6.QtCore import QBuffer, QByteArray, QMimeData, QRect, QRectF, QSize, Qt
from PySide6.QtGui import (
    QDragEnterEvent,
    QDropEvent,
    QImage,
    QImageReader,
    QImageWriter,
    QPainter,
    QPainterPath,
    QPaintEvent,
)
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from studio.common.errors import StudioError
from studio.formats.cards.charx_files import shown_image
from studio.formats.cards.edits import bare_picture
from studio.formats.io import png
from studio.formats.io.files import errors_named, file_bytes
from studio.lore.card import Card, Picture
from studio.ui import settings
from studio.ui.core.session import Session
from studio.ui.core.tasks import Tasks
from studio.ui.theme.icons import draw_icon
from studio.ui.theme.theme import color
from studio.ui.widgets.basics import row
from studio.ui.widgets.dialogs import ask_files
from studio.ui.widgets.menus import add_action
from studio.workflows.write import cards_and_personas

_SLOW_BYTES = 200_000
_FILTERS = "Pictures (*.png *.apng *.jpg *.jpeg *.webp);;All files (*)"


def _thumbnail(data: bytes, size: QSize) -> QImage:
    image = QImage.fromData(shown_image(data))
    if image.isNull():
        return image
    return image.scaled(
        size, Qt.AspectRatioMode.KeepAspectRatioByExpanding, Qt.TransformationMode.SmoothTransformation
    )


class Portrait(QWidget):
    def __init__(self, width: int, height: int, tasks: Tasks | None = None) -> None:
        """If it is given tasks, the portrait decodes a large picture in the background."""
        super().__init__()
        self._tasks = tasks
        self.image = QImage()
        self._picture: Picture | None = None
        self.setFixedSize(width, height)
        self.setAccessibleName("The card’s picture")

    def show_picture(self, picture: Picture | None) -> None:
        if picture is self._picture:
            return
        self._picture = picture
        self.image, size = QImage(), self.size() * self.devicePixelRatioF()
        if picture and self._tasks and len(picture.data) > _SLOW_BYTES:
            self._tasks.start(self._decode(picture, size))
        elif picture:
            self.image = _thumbnail(picture.data, size)
        self.update()

    async def _decode(self, picture: Picture, size: QSize) -> None:
        image = await asyncio.to_thread(_thumbnail, picture.data, size)
        if picture is self._picture:
            self.image = image
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        outline = QPainterPath()
        outline.addRoundedRect(QRectF(self.rect()), 7, 7)
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.fillPath(outline, color("hover"))
            if self.image.isNull():
                draw_icon(
                    painter, QRect(self.width() // 2 - 16, self.height() // 2 - 16, 32, 32), "user", "faint"
                )
                return
            painter.setClipPath(outline)
            part = QRectF(self.image.rect())
            part.setSize(QRectF(self.rect()).size().scaled(part.size(), Qt.AspectRatioMode.KeepAspectRatio))
            part.moveLeft((self.image.width() - part.width()) / 2)
            painter.drawImage(QRectF(self.rect()), self.image, part)


def read_picture(path: Path) -> bytes:
    """Reads a picture as a PNG. One that is a PNG already is not encoded again."""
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
