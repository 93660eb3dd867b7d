"""A model's proposals, scene by scene, to accept, edit or reject."""

import asyncio
from dataclasses import replace
from itertools import groupby

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QListWidget, QWidget

from studio.common.english import counted, one_line
from studio.common.errors import StudioError
from studio.continuity.extraction.answers import located
from studio.continuity.extraction.scene import Extraction, Proposal, ProposalKind
from studio.continuity.memories.memory_list import TOPICS
from studio.continuity.records import Category, Scene, Story, Verb
from studio.ui.core.session import Session
from studio.ui.story.memories.table import topic_title
from studio.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    check_box,
    column,
    frame,
    label,
    row,
    scrolling,
    tooltip,
)
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.dialogs import WideDialog
from studio.ui.widgets.empty_state import IconBadge
from studio.ui.widgets.text import LineBox, TextBox
from studio.workflows.story.llm import proposals

_MOST_LINES, _MARGINS = 8, 22
_HEADINGS = {
    ProposalKind.SUMMARY: "Summary",
    ProposalKind.MEMORY: "Memories",
    ProposalKind.CHANGE: "Ledger changes",
}


class _FittedBox(TextBox):
    """The box is as tall as its text, so that nothing is accepted unread."""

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


class ReviewDialog(WideDialog):
    def __init__(self, parent: QWidget, session: Session, story: Story, first: Scene | None) -> None:
        super().__init__(parent, "Proposals")
        self._session, self._library, self._story = session, session.library, story
        self._scenes: list[Scene] = []
        self._shown: Extraction | None = None
        self.rows: list[ProposalRow] = []
        self.list = QListWidget()
        self.list.setAccessibleName("Scenes with proposals")
        self.list.setFixedWidth(190)
        self.heading, self.origin = ElidedLabel(look="heading"), label(look="help", wrap=True)
        self.problem = label(look="problem", wrap=True)
        changed = label(
            "The text has changed since the model read it. Check these, or extract it again.", wrap=True
        )
        badge = IconBadge("clock-counter-clockwise-bold", 16, "warning")
        self.outdated = frame(row(badge, changed, margins=(10, 6, 6, 6), grow=changed), "warning")
        self._area = scrolling(QWidget())
        self.accept_rest = self.add_button("Accept all scenes", self._start_accepting_all, aside=True)
        self.accept_rest.setToolTip("Accepts the ticked proposals of every scene whose text has not changed.")
        self.add_button("Reject these", self._reject_scene)
        self.add_accept("Accept ticked proposals", cancel=False)
        self.add_close()
        page = column(
            self.heading, self.origin, self.outdated, self._area, self.problem, spacing=6, grow=self._area
        )
        sides = row(self.list, page, spacing=16, grow=page)
        self.fill(sides, grow=sides)
        self._list_scenes()
        self._open(next((at for at, each in enumerate(self._scenes) if first and each.id == first.id), 0))
        self.list.currentRowChanged.connect(self._turn_to)
        self.finished.connect(self._keep)
        session.changed.connect(self._list_scenes)

    def accept(self) -> None:
        if (shown := self._keep()) and self._accept_scene(shown):
            self._go_on()

    def _accept_scene(self, extraction: Extraction) -> bool:
        scene = self._library.get(Scene, extraction.scene_id)
        try:
            return bool(self._session.apply(proposals.accept(self._library, scene, extraction)))
        except StudioError as error:
            self._open([each.id for each in self._scenes].index(scene.id))
            self.problem.setText(str(error))
            self.problem.show()
            return False

    def _reject_scene(self) -> None:
        if shown := self._keep():
            scene = self._library.get(Scene, shown.scene_id)
            self._session.apply_and_offer_undo(
                proposals.reject(self._library, [scene]), "Rejected the proposals."
            )
            self._go_on()

    def _start_accepting_all(self) -> None:
        self._keep()
        task = self._session.tasks.start(self._accept_all())
        self.rejected.connect(task.cancel)

    async def _accept_all(self) -> None:
        for each in self._scenes:
            scene = self._library.get(Scene, each.id)
            waiting = proposals.pending(self._library, scene)
            if waiting and not proposals.is_outdated(self._library, scene, waiting):
                if not self._accept_scene(waiting):
                    return
                await asyncio.sleep(0)
        self._go_on()

    def _go_on(self) -> None:
        """Goes to the earliest scene that is left, since the later ones build on it."""
        self._shown = None
        if self._scenes:
            self._open(0)
        else:
            super().accept()

    def _keep(self) -> Extraction | None:
        """Stores the ticks and edits, unless the proposals have been dealt with or replaced meanwhile."""
        shown = self._shown
        scene = self._library.find(Scene, shown.scene_id) if shown else None
        if not (shown and scene and proposals.pending(self._library, scene) == shown):
            return None
        edited = tuple(each.proposal() for each in self.rows)
        self._shown = replace(shown, proposals=edited, instead_of=scene.summary if edited[0].ticked else "")
        self._session.apply(proposals.keep(self._shown), undoable=False)
        return self._shown

    def _list_scenes(self) -> None:
        """Lists the scenes. A run may still be adding to them, or replacing the one in view."""
        shown, self._scenes = self._shown, proposals.awaiting_review(self._library, self._story.id)
        number = next((at for at, each in enumerate(self._scenes) if shown and each.id == shown.scene_id), -1)
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addItems([one_line(each.name, 22) for each in self._scenes])
            self.list.setCurrentRow(number)
        self.accept_rest.setEnabled(len(self._scenes) > 1)
        if number >= 0 and proposals.pending(self._library, self._scenes[number]) != shown:
            self._open(number)

    def _turn_to(self, number: int) -> None:
        if number >= 0:
            self._keep()
            self._open(number)

    def _open(self, number: int) -> None:
        scene = self._scenes[number]
        self._shown = shown = proposals.pending(self._library, scene)
        assert shown is not None
        with QSignalBlocker(self.list):
            self.list.setCurrentRow(number)
        self.heading.setText(scene.name)
        old = len(proposals.earlier_extraction(self._library, scene))
        replacing = f" Accepting replaces {counted(old, 'item')} of an earlier extraction." * bool(old)
        self.origin.setText(f"Written by {shown.model}. What you edit is marked as yours.{replacing}")
        self.outdated.setVisible(proposals.is_outdated(self._library, scene, shown))
        self.problem.hide()
        self._show_rows(scene, shown)

    def _show_rows(self, scene: Scene, shown: Extraction) -> None:
        text = self._library.storyline(scene.story_id).text(scene)
        known = proposals.known_already(self._library, scene)
        self.rows = [_row(each, scene, text, is_known=each.meaning in known) for each in shown.proposals]
        page = column(margins=(0, 4, 10, 4))
        for kind, group in groupby(zip(shown.proposals, self.rows, strict=True), lambda pair: pair[0].kind):
            page.addWidget(label(_HEADINGS[kind], "strong"))
            for _, each in group:
                page.addWidget(each)
        if shown.left_out:
            page.addWidget(label("Left out", "strong"))
            page.addWidget(label("\n".join(one_line(each) for each in shown.left_out), "help", wrap=True))
        self._area.setWidget(frame(column(page, STRETCH)))


def _row(proposal: Proposal, scene: Scene, text: str, *, is_known: bool) -> ProposalRow:
    if proposal.kind is ProposalKind.SUMMARY and proposals.has_own_summary(scene):
        return ProposalRow(
            proposal, f"If ticked, it replaces your summary: “{scene.summary}”", is_warning=True
        )
    if proposal.kind is ProposalKind.SUMMARY:
        return ProposalRow(proposal, "It is based on the whole scene.", is_warning=False)
    if is_known:
        return ProposalRow(proposal, f"You have this already. “{proposal.passage}”", is_warning=False)
    if located(proposal.passage, text):
        return ProposalRow(proposal, f"“{proposal.passage}”", is_warning=False)
    note = f"Not in the scene: “{proposal.passage}”" if proposal.passage else "It quotes no passage."
    return ProposalRow(proposal, note, is_warning=True)
