"""Headline figures, and the tabs that pick what the table beneath them shows."""

from collections.abc import Iterable

from PySide6.QtWidgets import QBoxLayout, QFrame, QTabBar, QWidget

from studio.ui.widgets.basics import STRETCH, ElidedLabel, column, label, row, tooltip


class Figure(QFrame):
    def __init__(self, *extras: QWidget) -> None:
        super().__init__()
        self.caption = ElidedLabel(look="caption")
        self.value = label(look="heading")
        self.note = ElidedLabel(look="help")
        middle = row(self.value, STRETCH, *extras)
        self.setLayout(column(self.caption, middle, self.note, spacing=0, margins=(12, 8, 10, 8)))
        self.setProperty("look", "card")

    def say(self, caption: str, value: str, note: str) -> None:
        self.caption.setText(caption)
        self.value.setText(value)
        self.note.setText(note)
        self.note.setToolTip(tooltip(note))


def figure_row(*figures: Figure) -> QBoxLayout:
    layout = row(spacing=10)
    for figure in figures:
        layout.addWidget(figure, 1)
    return layout


def segments(name: str, titles: Iterable[str]) -> QTabBar:
    tabs = QTabBar(expanding=False)
    tabs.setProperty("look", "segments")
    tabs.setAccessibleName(name)
    for title in titles:
        tabs.addTab(title)
    return tabs
