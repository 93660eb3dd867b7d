"""The part of a profile that adds a story's layers."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QGridLayout, QWidget

from studio.continuity.layers import LAYERS
from studio.ui.core.session import Session
from studio.ui.widgets.basics import STRETCH, column, frame, label
from studio.ui.widgets.field_editors import editor_for
from studio.workflows.simulate.layers import NO_STORY
from studio.workflows.story.stories import story_of_chat


class LayersForm(QWidget):
    def __init__(self, session: Session, store: Callable[[str, Any], None]) -> None:
        super().__init__()
        self._session = session
        self.editors = {field.name: editor_for(field) for layer in LAYERS for field in layer.fields}
        self.source = label(look="muted", wrap=True)
        grid = QGridLayout()
        grid.setSpacing(12)
        for number, layer in enumerate(LAYERS):
            editors = (self.editors[field.name] for field in layer.fields)
            grid.addWidget(
                frame(column(*editors, STRETCH, spacing=10, margins=14), "card"), *divmod(number, 2)
            )
            grid.setColumnStretch(number % 2, 1)
        self.setLayout(column(self.source, grid, STRETCH, spacing=10))
        for name, editor in self.editors.items():
            editor.edited.connect(partial(store, name))

    def refresh(self) -> None:
        resolved = self._session.resolved
        story = story_of_chat(self._session.library, resolved.chat.id) if resolved.chat else None
        self.source.setText(
            f"Each turn gets what the story “{story.name}” knows by then. The lore’s verdicts stay the same."
            if story
            else f"{NO_STORY} Start one under Continuity."
        )
        for layer in LAYERS:
            for field in layer.fields:
                self.editors[field.name].show_value(resolved.profile.get(field))
                self.editors[field.name].setEnabled(
                    field is layer.switch or resolved.profile.get(layer.switch)
                )
