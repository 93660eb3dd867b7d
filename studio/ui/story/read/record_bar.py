"""Floats by the selected words, and records them as a fact with one click or key."""

import re
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QPushButton

from studio.continuity.ledger import LISTS
from studio.continuity.prose.proposals import Fact
from studio.continuity.records import Category, Verb
from studio.ui.story.ledger.dialogs import suggest
from studio.ui.story.ledger.model import CATEGORY_ICONS
from studio.ui.theme.icons import icon
from studio.ui.widgets.basics import button, check_box, column, label, row, tool_button
from studio.ui.widgets.flow_layout import FlowLayout
from studio.ui.widgets.text import LineBox

DIGITS = dict(zip(Category, "1234567890", strict=True))


class RecordBar(QFrame):
    recorded = Signal(object)  # a Fact, whose entity is given by name
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.entity, self.value = LineBox("Entity", "Who or what"), LineBox("Value")
        self.entity.setFixedWidth(150)
        self.entity.setToolTip("Type a name, or click one in the list beside the text.")
        self.is_over = check_box("No longer", "Records that this is no longer true")
        self.categories: dict[Category, QPushButton] = {}
        choices = FlowLayout(4)
        for category, digit in DIGITS.items():
            made = self.categories[category] = button(
                f"{digit} {category.capitalize()}", partial(self.record, category)
            )
            made.setIcon(icon(CATEGORY_ICONS[category], category))
            made.setStyleSheet("padding-left: 7px; padding-right: 7px;")
            made.setAccessibleName(f"Record as {category}")
            choices.addWidget(made)
        for box in (self.entity, self.value):
            box.returnPressed.connect(self.categories[Category.LOCATION].setFocus)
        close = tool_button("x", "Record nothing", self.closed.emit, "Esc")
        about = row(
            label("About", "muted"),
            self.entity,
            self.value,
            self.is_over,
            close,
            grow=self.value,
        )
        self.setLayout(column(about, choices, spacing=6, margins=(10, 8, 8, 8)))
        self.setProperty("look", "busy")
        self.hide()

    def offer(self, name: str, words: str, names: Sequence[str]) -> None:
        suggest(self.entity, names)
        self.entity.show_text(name)
        self.value.show_text(" ".join(re.sub(r"[*\"“”]", "", words).split()).strip(" .,;:"))
        self.is_over.setChecked(False)
        self.show()

    def record(self, category: Category) -> None:
        if not self.isVisible():
            return
        name, value = " ".join(self.entity.text().split()), self.value.text().strip()
        verb = Verb.REMOVE if self.is_over.isChecked() else Verb.ADD if category in LISTS else Verb.SET
        if name and value:
            self.recorded.emit(Fact(name, category, verb, value))
        else:
            (self.value if name else self.entity).setFocus()
