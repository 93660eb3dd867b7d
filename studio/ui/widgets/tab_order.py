"""Tab goes through widgets as they are laid out. Qt's own order is that in which they were made."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QSplitter, QWidget


def follow_layouts(root: QWidget) -> None:
    """Puts the tab order right before each step of the focus, since pages and rows are made lazily."""
    for before, after in pairwise(tab_stops(root)):
        QWidget.setTabOrder(before, after)


def tab_stops(parent: QWidget) -> Iterator[QWidget]:
    for each in _parts_of(parent):
        if each.isVisible():
            if each.focusPolicy() & Qt.FocusPolicy.TabFocus and each.focusProxy() is None:
                yield each
            yield from tab_stops(each)


def _parts_of(parent: QWidget) -> Sequence[QWidget]:
    if isinstance(parent, QScrollArea):
        return [content] if (content := parent.widget()) else []
    children = [each for each in parent.children() if isinstance(each, QWidget) and not each.isWindow()]
    if isinstance(parent, QSplitter):
        return sorted(children, key=parent.indexOf)
    return list(_placed_by(layout, children)) if (layout := parent.layout()) is not None else []


def _placed_by(layout: QLayout, widgets: Sequence[QWidget]) -> Iterator[QWidget]:
    inner = [each for each in layout.children() if isinstance(each, QLayout)]
    parts: dict[int, QWidget | QLayout] = {layout.indexOf(each): each for each in widgets}
    parts |= {layout.indexOf(each): each for each in inner}
    for at in sorted(parts.keys() - {-1}):
        part = parts[at]
        yield from _placed_by(part, widgets) if isinstance(part, QLayout) else [part]
