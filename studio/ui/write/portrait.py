"""A card's picture."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from studio.lore.card import Picture
from studio.ui.look.icons import draw_icon
from studio.ui.look.theme import color


class Portrait(QWidget):
    def __init__(self, width: int, height: int) -> None:
        super().__init__()
        self.image = QImage()
        self._picture: Picture | None = None
        self.setFixedSize(width, height)
        self.setAccessibleName("The card’s picture")

    def show_picture(self, picture: Picture | None) -> None:
        if picture is self._picture:
            return
        self._picture = picture
        self.image = QImage.fromData(picture.data) if picture else QImage()
        if not self.image.isNull():
            self.image = self.image.scaled(
                self.size() * self.devicePixelRatioF(),
                Qt.AspectRatioMode.KeepAspectRatioByExpanding,
                Qt.TransformationMode.SmoothTransformation,
            )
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
