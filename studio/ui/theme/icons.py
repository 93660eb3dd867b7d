"""Phosphor icons, in the theme's colours."""

from functools import cache
from pathlib import Path
from typing import cast

import qtawesome
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap

from studio.common.locations import resources_folder
from studio.ui.theme.theme import color


@cache
def icon(name: str, role: str = "muted") -> QIcon:
    made = _phosphor().icon(f"ph.{name}", color=color(role), color_disabled=color("faint"), scale_factor=1.14)
    return cast(QIcon, made)


def draw_icon(painter: QPainter, rect: QRect, name: str, role: str = "muted") -> None:
    """Draws an icon from a glyph that is rendered only once, for views that draw many."""
    ratio = painter.device().devicePixelRatioF()
    painter.drawPixmap(rect.topLeft(), _pixmap(name, role, color(role).rgba(), rect.width(), ratio))


def app_icon() -> QIcon:
    return QIcon(str(resources_folder() / "icons" / "lore-studio.svg"))


@cache
def _phosphor() -> qtawesome.IconicFont:
    """Left to itself, QtAwesome loads all twelve of its fonts, and on Windows installs them for the user."""
    folder = Path(qtawesome.__file__).with_name("fonts")
    font, names = (next(folder.glob(f"phosphor*.{ending}")).name for ending in ("ttf", "json"))
    return qtawesome.IconicFont(("ph", font, names, str(folder)))


@cache
def _pixmap(name: str, role: str, rgba: int, size: int, ratio: float) -> QPixmap:
    pixmap = QPixmap(round(size * ratio), round(size * ratio))
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        icon(name, role).paint(painter, QRect(0, 0, size, size))
    return pixmap
