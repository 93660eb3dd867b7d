"""A character's two lists, turn by turn."""

from dataclasses import replace

from PySide6.QtWidgets import QMenu

from studio.common.english import one_line
from studio.continuity.minds import SIZE_LIMITS, Question, Step, question_for
from studio.continuity.records import Mind, MindTurn, Scene, StoryPart
from studio.continuity.scenes import Storyline
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.story.focus import StoryFocus, StoryView
from studio.ui.story.llm.mind_writer import MindWriter
from studio.ui.story.minds.commands import MindCommands
from studio.ui.story.minds.lists import MindList, TurnList, rows_after, rows_before
from studio.ui.story.minds.turn_form import TurnForm
from studio.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    frame,
    label,
    row,
    rule,
    splitter,
    stacked,
    tool_button,
    tooltip,
)
from studio.ui.widgets.choosers import Chooser, NumberBox
from studio.ui.widgets.empty_state import EmptyState, IconBadge
from studio.ui.widgets.menus import action, fill_menu
from studio.workflows.story import minds, stories


class MindsView(StoryView):
    def __init__(self, session: Session, engine: LiveResults, focus: StoryFocus) -> None:
        super().__init__(session, engine, focus)
        self.commands = MindCommands(session, focus, self)
        self._turn_id: str | None = None  # None for the next turn
        self._message_id: str | None = None
        self._in_form: tuple[str, MindTurn | None] | None = None  # a mind's id, and its turn
        self.chooser = Chooser("Character")
        self.turns = TurnList()
        self.sizes = [NumberBox(name, SIZE_LIMITS) for name in ("Impressions kept", "Mindspace entries")]
        self.impressions = MindList("Impressions", "short-term, oldest first")
        self.mindspace = MindList("Mindspace", "long-term")
        self.title = label(look="strong")
        self.message = Chooser("When the turn happens")
        self.origin = ElidedLabel(look="help")
        self.form = TurnForm()
        self.writer = MindWriter(session, lambda: (self.commands.mind, focus.scene, self._message_id))
        self.submit = button("Record the turn", self._submit, primary=True)
        self.remove = tool_button("trash", "Delete the turn", self._delete_turn)
        self.confirm = button("It is still true", self._confirm, "check")
        self.warning = label(wrap=True)
        self._lay_out()

        self.commands.opened.connect(lambda: self._pick(None))
        self.chooser.chosen.connect(self.commands.open)
        self.turns.picked.connect(self._pick)
        self.message.chosen.connect(self._choose_message)
        self.form.submitted.connect(self._submit)
        self.writer.written.connect(self.form.show_turn)
        self.writer.written.connect(self._refresh_if_shown)
        for box in self.sizes:
            box.setKeyboardTracking(False)
            box.edited.connect(self._resize)

    def show_story(self, line: Storyline) -> None:
        mind, scene = self.commands.mind, self.focus.scene
        self._pages.setCurrentIndex(0 if mind else 1)
        if mind is None:
            return
        self.chooser.offer([(each.id, each.name) for each in self.commands.minds], mind.id)
        for box, size in zip(self.sizes, (mind.impressions_size, mind.mindspace_size), strict=True):
            box.show_number(size)
        past, scene_id = minds.history(self.library, mind), scene.id if scene else None
        step = past.step_of(self._turn_id)
        if step and step.turn.scene_id not in (scene_id, None):  # the slider has moved on
            step = None
        turn = step.turn if step else None
        self._turn_id = turn.id if turn else None
        if self._in_form != (mind.id, turn):
            self._in_form, self._message_id = (mind.id, turn), turn.message_id if turn else None
            self.form.show_turn(turn)
            self.writer.forget()
        self._offer_messages(line, scene)
        if self.writer.drop_if_outdated():
            self.form.show_turn(None)
        before = past.count_by(scene_id, None if turn else self._message_id)
        self.turns.show_turns(line, past, before, self._turn_id)
        if step:
            self.title.setText(f"Turn {past.steps.index(step) + 1:,}")
            question = minds.question_of(self.library, replace(step.turn, message_id=self._message_id))
        else:
            self.title.setText("Next turn" if scene else "Add a scene to record a turn")
            question = question_for(mind, past.state_after(before))
        self._show_turn(mind, question, step)
        self._show_warning(line, step)

    def reveal(self, part: StoryPart) -> None:
        self.commands.open(part.mind_id if isinstance(part, MindTurn) else part.id)
        if isinstance(part, MindTurn):
            self._pick(part.id)

    def _show_turn(self, mind: Mind, question: Question, step: Step | None) -> None:
        impressions, mindspace = rows_after(step) if step else rows_before(question)
        self.impressions.show_rows(impressions, mind.impressions_size)
        self.mindspace.show_rows(mindspace, mind.mindspace_size)
        self.form.ask(mind, question)
        self.submit.setText("Save the changes" if step else "Record the turn")
        for widget in (self.submit, self.form):
            widget.setEnabled(bool(step or self.focus.scene))
        self.remove.setVisible(step is not None)
        self.writer.setVisible(step is None and self.focus.scene is not None)
        model, passage = (step.turn.model, step.turn.passage) if step else self.writer.origin()
        parts = [f"Written by {model}."] * bool(model) + [f"It is based on “{passage}”"] * bool(passage)
        self.origin.setText(" ".join(parts))
        self.origin.setVisible(bool(model or passage))
        self.origin.setToolTip(tooltip(passage))

    def _show_warning(self, line: Storyline, step: Step | None) -> None:
        is_stale = step is not None and line.is_stale(step.turn, step.turn.scene_id)
        words = ["The scene’s text has changed since this was written."] * is_stale
        if step and step.unused:
            unused = one_line(", ".join(f"“{each}”" for each in step.unused), 120)
            words.append(f"Not used, because the sizes or earlier turns have changed: {unused}")
        self.warning.setText(" ".join(words))
        self._badge.show_icon("clock-counter-clockwise-bold" if is_stale else "warning-fill", "warning")
        self.confirm.setVisible(is_stale)
        self._strip.setVisible(bool(words))

    def _offer_messages(self, line: Storyline, scene: Scene | None) -> None:
        options: dict[str | None, str] = {None: "At the scene’s end"}
        if scene and scene.chat_id:
            for at in line.span(scene):
                message = line.chats[scene.chat_id][at]
                options[message.id] = f"After message {at + 1}, {message.name}: {one_line(message.text, 50)}"
        if self._message_id not in options:
            self._message_id = None
        self.message.offer(options.items(), self._message_id)
        self.message.setVisible(len(options) > 1)

    def _lay_out(self) -> None:
        commands = self.commands
        menu = fill_menu(
            QMenu(self),
            action(self, "Rename…", commands.rename, icon_name="pencil-simple"),
            action(self, "Delete the mind", commands.delete, icon_name="trash"),
        )
        tools = (
            tool_button("plus", "New mind", commands.add),
            tool_button("dots-three-bold", "This mind", menu),
        )
        steppers = (
            tool_button("caret-up", "Earlier turn", lambda: self.turns.step(-1)),
            tool_button("caret-down", "Later turn", lambda: self.turns.step(1)),
        )
        top = row(self.chooser, *tools, spacing=2, margins=(8, 10, 6, 6), grow=self.chooser)
        side = column(top, self.turns, row(STRETCH, *steppers, spacing=2, margins=6), spacing=0)
        export = button("Export to Infinite Worlds…", commands.export, "export")
        sizes = row()
        for box in self.sizes:
            sizes.addLayout(row(label(box.accessibleName(), "muted"), box, 8))
        lists = row(spacing=10)
        for each in (self.impressions, self.mindspace):
            lists.addWidget(each, 1)
        self._badge = IconBadge("warning-fill", 16, "warning")
        strip = row(self._badge, self.warning, self.confirm, margins=(10, 5, 6, 5), grow=self.warning)
        self._strip = frame(strip, "warning")
        self.message.setMinimumContentsLength(22)
        heading = row(self.title, self.message, STRETCH, self.writer, self.remove, self.submit)
        parts = (
            row(sizes, STRETCH, export),
            lists,
            self._strip,
            column(heading, self.origin, spacing=0),
            rule(),
            self.form,
        )
        page = frame(column(*parts, margins=(16, 10, 16, 6), grow=lists))
        advice = "A mind keeps a character’s latest impressions, and the few that last."
        empty = EmptyState(
            "brain", "No mind yet", advice, button("New mind…", commands.add, "plus", primary=True)
        )
        self._pages = stacked(splitter("minds", (frame(side, "rail"), 220, 0), (page, 750, 1)), empty)
        self.setLayout(row(self._pages))

    def _pick(self, turn_id: str | None) -> None:
        self._turn_id = turn_id
        turn = self.library.find(MindTurn, turn_id)
        if turn and (scene := self.library.find(Scene, turn.scene_id)):
            self.focus.go_to(scene)
        self._refresh_if_shown()

    def _choose_message(self, message_id: str | None) -> None:
        self._message_id = message_id
        self._refresh_if_shown()

    def _resize(self) -> None:
        if mind := self.commands.mind:
            self.session.apply(minds.resize(mind, *(int(box.value()) for box in self.sizes)))

    def _submit(self) -> None:
        mind, scene, turn = self.commands.mind, self.focus.scene, self.library.find(MindTurn, self._turn_id)
        with self.session.reporting_errors():
            if turn:
                self.session.apply(
                    minds.change_turn(self.library, turn, self.form.answers(), self._message_id)
                )
            elif mind and scene:
                self._record(mind, scene)

    def _record(self, mind: Mind, scene: Scene) -> None:
        answers = self.form.answers()
        model, passage = self.writer.origin(answers)
        edit = minds.record_turn(
            self.library, mind, scene.id, answers, message_id=self._message_id, model=model, passage=passage
        )
        if self.session.apply(edit):
            self.writer.forget()
            self.form.show_turn(None)
            self._refresh_if_shown()
            self.form.focus_first()

    def _delete_turn(self) -> None:
        if turn := self.library.find(MindTurn, self._turn_id):
            self.session.apply_and_offer_undo(minds.delete_turn(turn))

    def _confirm(self) -> None:
        if turn := self.library.find(MindTurn, self._turn_id):
            self.session.apply(stories.confirm(self.library, [turn]))
