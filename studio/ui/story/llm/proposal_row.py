"""One proposal: a tick, its fields, and the passage that it rests on."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from studio.common.english import one_line
from studio.continuity.extraction.scene import Proposal, ProposalKind
from studio.continuity.memories.memory_list import TOPICS
from studio.continuity.records import Category, Verb
from studio.ui.story.memories.rows import topic_title
from studio.ui.widgets.basics import ElidedLabel, check_box, column, row, tooltip
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.text import LineBox, TextBox

_MOST_LINES, _MARGINS = 8, 22


class _FittedBox(TextBox):
    """As tall as its text, so that nothing is accepted unread."""

    def __init__(self, name: str) -> None:
        super().__init__(name, own_undo=True)
        self.edited.connect(self._fit)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        metrics, width = self.fontMetrics(), self.width() - _MARGINS - 8
        text = metrics.boundingRect(0, 0, width, 0, Qt.TextFlag.TextWordWrap, self.text() or " ")
        lines = min(round(text.height() / metrics.lineSpacing()), _MOST_LINES)
        self.setFixedHeight((metrics.lineSpacing() + 1) * lines + _MARGINS)


class ProposalRow(QWidget):
    def __init__(self, proposal: Proposal, note: str, *, is_warning: bool) -> None:
        super().__init__()
        self._given = proposal
        self.tick = check_box("", checked=proposal.ticked)
        self.tick.setAccessibleName(f"Accept the {proposal.kind}: {one_line(proposal.text, 60)}")
        self.note = ElidedLabel(note, "needs" if is_warning else "help")
        self.note.setToolTip(tooltip(note))
        self.text: LineBox | TextBox
        if proposal.kind is ProposalKind.CHANGE:
            self.text, fields = LineBox("Value", "nothing"), self._change_fields()
        else:
            self.text = _FittedBox(proposal.kind.capitalize())
            fields = self._memory_fields() if proposal.kind is ProposalKind.MEMORY else []
        self.text.show_text(proposal.text)
        self.tick.setFixedWidth(22)
        top = row(self.tick, *fields, self.text, spacing=6, grow=self.text)
        self.setLayout(column(top, row(30, self.note, spacing=0), spacing=2))

    def proposal(self) -> Proposal:
        now = replace(self._given, text=self.text.text())
        if now.kind is ProposalKind.MEMORY:
            now = replace(now, topic=str(self.topic.value() or now.topic))
        elif now.kind is ProposalKind.CHANGE:
            category, verb = Category(str(self.category.value())), Verb(str(self.verb.value()))
            now = replace(now, entity=self.entity.text(), category=category, verb=verb)
        return replace(now, ticked=self.tick.isChecked(), edited=now.edited or now != self._given)

    def _memory_fields(self) -> list[QWidget]:
        self.topic = Chooser("Topic")
        self.topic.offer([(each, topic_title(each)) for each in TOPICS], self._given.topic)
        self.topic.setFixedWidth(150)
        return [self.topic]

    def _change_fields(self) -> list[QWidget]:
        self.entity, self.category, self.verb = LineBox("Who or what"), Chooser("Category"), Chooser("Change")
        self.entity.show_text(self._given.entity)
        self.category.offer([(each, each.capitalize()) for each in Category], self._given.category)
        self.verb.offer([(each, each.capitalize()) for each in Verb], self._given.verb)
        fields: list[QWidget] = [self.entity, self.category, self.verb]
        for field, width in zip(fields, (150, 130, 100), strict=True):
            field.setFixedWidth(width)
        return fields
