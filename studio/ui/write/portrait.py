"""A card's picture."""

import asyncio

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from studio.formats.cards.charx_files import shown_image
from studio.lore.card import Picture
from studio.ui.core.tasks import Tasks
from studio.ui.theme.icons import draw_icon
from studio.ui.theme.theme import color

_SLOW_BYTES = 200_000


def _thumbnail(data: bytes, size: QSize) -> QImage:
    image = QImage.fromData(shown_image(data))
    if image.isNull():
        return image
    return image.scaled(
        size, Qt.AspectRatioMode.KeepAspectRatioByExpanding, Qt.TransformationMode.SmoothTransformation
    )


class Portrait(QWidget):
    def __init__(self, width: int, height: int, tasks: Tasks | None = None) -> None:
        """Given tasks, it decodes a large picture in the background."""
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
