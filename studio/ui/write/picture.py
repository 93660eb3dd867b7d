"""The picture of a card, an entry or a persona: showing it, and choosing, dropping or pasting another."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QByteArray, QMimeData, QRect, QRectF, QSize, Qt
from PySide6.QtGui import (
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QImage,
    QImageReader,
    QImageWriter,
    QKeyEvent,
    QKeySequence,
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
from studio.ui.widgets.basics import STRETCH, row
from studio.ui.widgets.dialogs import Dialog, ask_files
from studio.ui.widgets.menus import add_action
from studio.workflows.write.pictures import Pictured, set_picture

_SLOW_BYTES = 200_000
_LONGEST_SIDE = 1600  # of an entry's or persona's picture: a project may hold hundreds, all in memory
_FILTERS = "Pictures (*.png *.apng *.jpg *.jpeg *.webp);;All files (*)"


def _thumbnail(data: bytes, size: QSize) -> QImage:
    image = QImage.fromData(shown_image(data))
    if image.isNull():
        return image
    return image.scaled(
        size, Qt.AspectRatioMode.KeepAspectRatioByExpanding, Qt.TransformationMode.SmoothTransformation
    )


class Portrait(QWidget):
    def __init__(self, width: int, height: int, tasks: Tasks | None = None, blank: str = "user") -> None:
        """If it is given tasks, the portrait decodes a large picture in the background."""
        super().__init__()
        self._tasks, self._blank = tasks, blank
        self.image = QImage()
        self.picture: Picture | None = None
        self.setFixedSize(width, height)
        self.setAccessibleName("Picture")

    def show_picture(self, picture: Picture | None) -> None:
        if picture is self.picture:
            return
        self.picture = picture
        self.image, size = QImage(), self.size() * self.devicePixelRatioF()
        if picture and self._tasks and len(picture.data) > _SLOW_BYTES:
            self._tasks.start(self._decode(picture, size))
        elif picture:
            self.image = _thumbnail(picture.data, size)
        self.update()

    async def _decode(self, picture: Picture, size: QSize) -> None:
        image = await asyncio.to_thread(_thumbnail, picture.data, size)
        if picture is self.picture:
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
                place = QRect(0, 0, side := min(32, self.width() // 2), side)
                place.moveCenter(self.rect().center())
                draw_icon(painter, place, self._blank, "faint")
                return
            painter.setClipPath(outline)
            part = QRectF(self.image.rect())
            part.setSize(QRectF(self.rect()).size().scaled(part.size(), Qt.AspectRatioMode.KeepAspectRatio))
            part.moveLeft((self.image.width() - part.width()) / 2)
            painter.drawImage(QRectF(self.rect()), self.image, part)


def read_picture(path: Path, longest_side: int | None) -> bytes:
    """Reads a picture as a PNG. One that is a PNG already, and small enough, is not encoded again."""
    with errors_named(path.name):
        data = file_bytes(path)
    bare = bare_picture(data, path.name) if data.startswith(png.SIGNATURE) else None
    source = QBuffer()
    source.setData(QByteArray(bare or data))
    reader = QImageReader(source)
    reader.setAutoTransform(True)  # a camera stores its photographs sideways, with a note to turn them
    image = reader.read()
    if image.isNull():
        cause = "it is damaged or too large" if reader.format() else "it is not a PNG, JPEG or WebP"
        raise StudioError(f"{path.name}: this cannot be used as a picture: {cause}.")
    return bare if bare and _fits(image, longest_side) else _as_png(image, longest_side)


def _fits(image: QImage, longest_side: int | None) -> bool:
    return longest_side is None or max(image.width(), image.height()) <= longest_side


def _as_png(image: QImage, longest_side: int | None) -> bytes:
    if longest_side and not _fits(image, longest_side):
        image = image.scaled(
            longest_side,
            longest_side,
            Qt.AspectRatioMode.KeepAspectRatio,
            Qt.TransformationMode.SmoothTransformation,
        )
    target = QBuffer()
    if not QImageWriter(target, QByteArray(b"png")).write(image):
        raise StudioError("The picture could not be converted to PNG.")
    return bytes(target.data().data())


class PictureWell(QToolButton):
    def __init__(self, session: Session, width: int = 78, height: int = 104, blank: str = "user") -> None:
        super().__init__()
        self._session = session
        self._owner_id: str | None = None
        self.portrait = Portrait(width, height, session.tasks, blank)
        self.portrait.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        menu = QMenu(self)
        self._view = add_action(menu, "Show it larger", self._show_larger, "magnifying-glass")
        add_action(menu, "Choose a picture…", lambda: session.tasks.start(self._ask()), "image")
        add_action(menu, "Paste a picture", self._paste, "copy")
        self._remove = add_action(
            menu, "Remove the picture", lambda: self._set(self._owner_id, None), "trash"
        )
        self.setMenu(menu)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setLayout(row(self.portrait, margins=2))
        self.setFixedSize(self.portrait.width() + 4, self.portrait.height() + 4)
        self.setAccessibleName("Change the picture")
        self.setToolTip("Click to choose or paste a picture, or drop one here.")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAcceptDrops(True)

    def show_owner(self, owner: Pictured) -> None:
        self._owner_id = owner.id
        picture = self._session.library.find(Picture, owner.picture_id)
        self.portrait.show_picture(picture)
        for each in (self._view, self._remove):
            each.setEnabled(picture is not None)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _lone_file(event.mimeData()) or event.mimeData().hasImage():
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if self._take_from(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self._paste()
        else:
            super().keyPressEvent(event)

    def _paste(self) -> None:
        data = QGuiApplication.clipboard().mimeData()
        if data is None or not self._take_from(data):
            self._session.announce("There is no picture on the clipboard.", fleeting=True)

    def _take_from(self, data: QMimeData) -> bool:
        if path := _lone_file(data):
            self._take(partial(read_picture, path))
        elif data.hasImage():
            self._take(partial(_as_png, QImage(data.imageData())))
        return bool(path) or data.hasImage()

    async def _ask(self) -> None:
        for path in await ask_files(self, "Choose a picture", _FILTERS):
            settings.note_folder_of(path)
            self._take(partial(read_picture, path))

    def _take(self, read: Callable[[int | None], bytes]) -> None:
        owner_id = self._owner_id  # another may be open by the time it has been read
        longest_side = None if self._session.library.find(Card, owner_id) else _LONGEST_SIDE

        async def take() -> None:
            self._set(owner_id, await asyncio.to_thread(read, longest_side))

        self._session.tasks.start(take())

    def _set(self, owner_id: str | None, data: bytes | None) -> None:
        if isinstance(owner := self._session.library.record(owner_id), Pictured):
            self._session.apply(set_picture(self._session.library, owner, data))

    def _show_larger(self) -> None:
        assert self.portrait.picture is not None
        image = QImage.fromData(shown_image(self.portrait.picture.data))
        size = image.size().boundedTo(
            image.size().scaled(self.window().size() * 0.75, Qt.AspectRatioMode.KeepAspectRatio)
        )
        larger = Portrait(size.width(), size.height(), self._session.tasks)
        larger.show_picture(self.portrait.picture)
        dialog = Dialog(self, "Picture", 240)
        dialog.add_accept("Close", cancel=False)
        dialog.fill(row(STRETCH, larger, STRETCH))
        dialog.present()


def _lone_file(data: QMimeData) -> Path | None:
    paths = [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
    return paths[0] if len(paths) == 1 and not paths[0].is_dir() else None
