"""Maps the labels of a story's status blocks, and its chat variables, to the ledger."""

import asyncio

from PySide6.QtWidgets import QGridLayout, QWidget

from studio.common.english import counted, one_line
from studio.common.errors import StudioError
from studio.continuity.ledger import Ledger, distinct, folded
from studio.continuity.prose.proposals import Proposal
from studio.continuity.prose.status_fields import (
    Sighting,
    Target,
    Variables,
    mapped_proposals,
    sightings,
    targets_of,
)
from studio.continuity.prose.timeline import Timeline, story_timeline
from studio.continuity.records import Category, Story
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.story.ledger.model import VERB_SIGNS
from studio.ui.widgets.basics import STRETCH, ElidedLabel, column, frame, label, scrolling, tooltip
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.dialogs import WideDialog, answer_of
from studio.ui.widgets.sorted_table import Column, SortedTable
from studio.workflows.story.ledger.ledger import ledger_of
from studio.workflows.story.ledger.status_fields import map_fields, variable_jobs

_MOST_LABELS = 80  # beside those that are mapped
_SAVE_ONLY = 2


async def story_variables(session: Session, engine: LiveResults, story: Story) -> Variables:
    found: dict[str, dict[str, str]] = {}
    for job in list(
        variable_jobs(session.library, story, session.resolved, engine.vocabulary.name or "estimate")
    ):
        found |= {key: dict(values) for key, values in (await engine.background.run(job)).items()}
    return found


async def map_status_fields(window: QWidget, session: Session, engine: LiveResults, story: Story) -> None:
    try:
        variables = await story_variables(session, engine, story)
    except StudioError as error:
        variables = {}
        session.report(f"The chat’s variables could not be read. {error}")
    ledger = ledger_of(session.library, story.id)
    timeline = story_timeline(ledger)
    seen = await asyncio.to_thread(sightings, ledger, timeline.passages, variables)
    if not seen:
        session.announce("The story has no chat variables, and no lines such as “Location: the inn”.")
        return
    dialog = StatusDialog(window, session, ledger, timeline, variables, seen)
    if answer := await answer_of(dialog):
        accepted = [] if answer == _SAVE_ONLY else dialog.proposals
        session.apply_and_offer_undo(map_fields(session.library, story, dialog.targets, accepted))
        if answer == _SAVE_ONLY and dialog.proposals:
            passage, start, end, _ = dialog.proposals[0]
            session.navigator.to_prose.emit(story.id, passage.id, start, end)


class StatusDialog(WideDialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        ledger: Ledger,
        timeline: Timeline,
        variables: Variables,
        seen: list[Sighting],
    ) -> None:
        super().__init__(parent, "Status blocks and variables")
        self._ledger, self._timeline, self._variables = ledger, timeline, variables
        self._stored = targets_of(ledger.line.story)
        self.proposals: list[Proposal] = []
        self.choosers: dict[str, tuple[Chooser, Chooser]] = {}  # by folded label: the category and the entity
        self._job = LatestJob(self, session, self._propose, self._show)
        self.finished.connect(self._job.stop)
        known = (each.name for each in ledger.entities.values())
        self._names = sorted(distinct([*known, *(each.speaker for each in timeline.passages)]), key=folded)
        grid = QGridLayout()
        grid.setColumnStretch(2, 1)
        grid.setHorizontalSpacing(14)
        for place, heading in enumerate(("Label", "Messages", "Examples", "Category", "Belongs to")):
            grid.addWidget(label(heading, "caption"), 0, place)
        for at, each in enumerate(seen):
            if at < _MOST_LABELS or folded(each.label) in self._stored:
                self._add_row(grid, each)
        self.summary = label(look="strong")
        self.preview: SortedTable[Proposal] = SortedTable("Changes to record", lambda each: each)
        self.preview.show_columns(self._columns())
        self.record = self.add_accept("Record")
        self.add_button("Save, and review each", lambda: self.done(_SAVE_ONLY))
        advice = "Choose a category for a label once. After that, each new value is proposed for the ledger."
        labels = scrolling(frame(column(grid, STRETCH, margins=(0, 0, 8, 0))))
        self.preview.setFixedHeight(170)
        self.fill(label(advice, "help", wrap=True), labels, self.summary, self.preview, grow=labels)
        self._refresh()

    @property
    def targets(self) -> dict[str, Target]:
        targets = {key: each for key, each in self._stored.items() if key not in self.choosers}
        for key, (category, whose) in self.choosers.items():
            if category.value():
                entity = self._ledger.entity_named(name := str(whose.value()))
                targets[key] = Target(Category(str(category.value())), name, entity.id if entity else "")
        return targets

    def _add_row(self, grid: QGridLayout, seen: Sighting) -> None:
        stored = self._stored.get(folded(seen.label))
        entity = self._ledger.entities.get(stored.entity_id) if stored else None
        name = entity.name if entity else stored.name if stored else ""
        category, whose = Chooser(f"Category of {seen.label}"), Chooser(f"Owner of {seen.label}")
        categories = [(each, each.capitalize()) for each in Category]
        category.offer([(None, "Ignore"), *categories], stored and stored.category)
        names = [(each, each) for each in distinct([*self._names, name])]
        whose.offer([("", "Name in the block, or the speaker"), *names], name)
        category.setMinimumContentsLength(11)
        whose.setMinimumContentsLength(24)
        examples = ElidedLabel(" · ".join(one_line(each, 60) for each in seen.examples), "muted")
        examples.setToolTip(tooltip("\n".join(one_line(each, 300) for each in seen.examples)))
        at, count = grid.rowCount(), label(f"{seen.messages:,}", "muted")
        for place, each in enumerate((label(one_line(seen.label, 30)), count, examples, category, whose)):
            grid.addWidget(each, at, place)
        for chooser in (category, whose):
            chooser.currentIndexChanged.connect(self._refresh)
        self.choosers[folded(seen.label)] = category, whose

    def _columns(self) -> list[Column[Proposal]]:
        def who(each: Proposal) -> str:
            entity = self._ledger.entities.get(each.facts[0].entity_id)
            return entity.name if entity else each.facts[0].entity_id

        def change(each: Proposal) -> str:
            return "; ".join(f"{VERB_SIGNS[fact.verb]}{fact.value or 'nothing'}" for fact in each.facts)

        return [
            Column(
                "Message",
                lambda each: f"{each.passage.number or ''}",
                lambda each: each.passage.number,
                widest="9,999",
            ),
            Column("Entity", who, widest="A name of some length"),
            Column("Category", lambda each: each.facts[0].category.capitalize(), widest="Relationship __"),
            Column("Change", change),
        ]

    def _refresh(self) -> None:
        for category, whose in self.choosers.values():
            whose.setEnabled(category.value() is not None)
        self.record.setEnabled(False)
        self._job.restart()

    async def _propose(self) -> list[Proposal]:
        found = mapped_proposals(self._ledger, self._timeline, self.targets, self._variables)
        return await asyncio.to_thread(lambda: list(found))

    def _show(self, proposals: list[Proposal]) -> None:
        self.proposals, count = proposals, counted(sum(len(each.facts) for each in proposals), "change")
        self.preview.show_items(proposals)
        nothing = "The ledger has all of these values" if self.targets else "No label has a category yet"
        self.summary.setText(f"{count} to record" if proposals else nothing)
        self.record.setText(f"Record {count}" if proposals else "Save")
        self.record.setEnabled(True)
