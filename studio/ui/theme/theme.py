"""Light and dark."""

import tomllib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from string import Template

from PySide6.QtCore import QDir, Qt
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication

from studio.common.locations import resources_folder

SYSTEM, LIGHT, DARK = "system", "light", "dark"
_SMALL_SCALE, _LARGE_SCALE = 0.9, 1.45

_PALETTE = {
    "Window": "window", "WindowText": "text", "Base": "surface", "AlternateBase": "sunken", "Text": "text",
    "Button": "surface", "ButtonText": "text", "ToolTipBase": "surface", "ToolTipText": "text",
    "PlaceholderText": "faint", "Highlight": "accent", "HighlightedText": "on_accent", "Link": "accent",
    "Mid": "outline", "Dark": "outline", "Light": "hover", "Accent": "accent",
}  # fmt: skip

# Changed in place, so that an icon holding one follows the theme.
_colors: dict[str, QColor] = defaultdict(QColor)


def color(role: str) -> QColor:
    """Returns the role's colour, which is shared: copy it before changing it."""
    return _colors[role]


def faded(role: str, opacity: float) -> QColor:
    copy = QColor(color(role))
    copy.setAlphaF(opacity)
    return copy


def small_font(*, bold: bool = False) -> QFont:
    return scaled_font(_SMALL_SCALE, bold=bold)


def strong_font() -> QFont:
    return scaled_font(1, bold=True)


def scaled_font(scale: float, *, bold: bool = False) -> QFont:
    font = QApplication.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    if bold:
        font.setWeight(QFont.Weight.DemiBold)
    return font


def apply_theme(choice: str) -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    scheme = choice if choice in (LIGHT, DARK) else DARK if system_is_dark else LIGHT
    if app.property("scheme") == scheme:
        return
    if app.property("scheme") is None:
        app.setStyle("Fusion")
        QDir.setSearchPaths("icons", [str(resources_folder() / "icons")])
    app.setProperty("scheme", scheme)

    themes = resources_folder() / "themes"
    colors = tomllib.loads((themes / f"{scheme}.toml").read_text(encoding="utf-8"))
    for role, value in colors.items():
        _colors[role].setRgba(QColor(value).rgba())
    app.setPalette(_palette())
    size = app.font().pointSizeF()
    sheet = Template((themes / "widgets.qss").read_text(encoding="utf-8"))
    sizes = {"small": f"{size * _SMALL_SCALE:.1f}", "large": f"{size * _LARGE_SCALE:.1f}"}
    app.setStyleSheet(sheet.substitute(colors, scheme=scheme, **sizes))


@contextmanager
def unstyled() -> Iterator[None]:
    """Lifts the style sheet while much is built, as Qt restyles a widget whenever an ancestor moves."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    sheet = app.styleSheet()
    app.setStyleSheet("")
    try:
        yield
    finally:
        app.setStyleSheet(sheet)


def _palette() -> QPalette:
    palette = QPalette(color("surface"), color("window"))
    for name, role in _PALETTE.items():
        palette.setColor(QPalette.ColorRole[name], color(role))
    for name in ("WindowText", "Text", "ButtonText"):
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[name], color("faint"))
    return palette
