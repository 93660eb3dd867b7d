"""Short ways to make actions and menus."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QMenu,
    QWidget,
)

from studio.ui.theme.icons import icon
from studio.ui.theme.shortcuts import Keys, bindings
from studio.ui.widgets.basics import Handler


def menu_text(text: str) -> str:
    """Escapes text for menus and buttons, which read & as a mnemonic and a tab as a shortcut."""
    return " ".join(text.split())[:80].replace("&", "&&")


def action(
    parent: QObject,
    text: str,
    triggered: Handler,
    shortcut: Keys | tuple[Keys, ...] = (),
    icon_name: str = "",
) -> QAction:
    made = QAction(text, parent)
    if shortcut:
        made.setShortcuts(bindings(*shortcut) if isinstance(shortcut, tuple) else bindings(shortcut))
    if icon_name:
        made.setIcon(icon(icon_name))
    made.triggered.connect(lambda: triggered())
    return made


def add_action(
    menu: QMenu, text: str, triggered: Handler, icon_name: str = "", *, checked: bool | None = None
) -> QAction:
    made = action(menu, text, triggered, icon_name=icon_name)
    made.setCheckable(checked is not None)
    made.setChecked(bool(checked))
    menu.addAction(made)
    return made


def add_shortcut(widget: QWidget, keys: Keys, triggered: Handler) -> None:
    """Binds keys that work only while the widget has the focus."""
    made = action(widget, "", triggered, keys)
    made.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
    widget.addAction(made)


def fill_menu(menu: QMenu, *actions: QAction | None) -> QMenu:
    """Adds the actions to the menu. None stands for a separator."""
    for each in actions:
        if each is None:
            menu.addSeparator()
        else:
            menu.addAction(each)
    return menu


def live_menu(parent: QWidget, fill: Callable[[QMenu], None], title: str = "") -> QMenu:
    """Returns a menu that is filled anew each time it opens."""
    menu = QMenu(title, parent)
    menu.aboutToShow.connect(menu.clear)
    menu.aboutToShow.connect(lambda: fill(menu))
    return menu


def popup_menu(parent: QWidget) -> QMenu:
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


def on_context_menu(view: QAbstractScrollArea, show: Callable[[QPoint], object]) -> None:
    """Calls `show` with the point on the screen at which the view's context menu is wanted."""
    view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    view.customContextMenuRequested.connect(lambda point: show(view.viewport().mapToGlobal(point)))
