"""The editor of regex scripts, for a profile's and for a card's."""

from dataclasses import replace
from typing import Any
from uuid import uuid4

from PySide6.QtWidgets import QWidget

from studio.common.english import counted
from studio.formats.io.json_text import text_at, texts_at
from studio.lore.card import Card
from studio.lore.field import Field, Kind
from studio.lore.record import JsonObject
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.live.async_worker import AsyncWorker
from studio.ui.widgets.basics import column, label, restyle, row
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.widgets.list_editor import ListEditor, item_field
from studio.ui.widgets.text import ShortTextBox
from studio.workflows.simulate.jobs import TryScript
from studio.workflows.simulate.simulation import request_for

_PAUSE_MS = 150
# fmt: off
_NAME = item_field("scriptName", Kind.LINE, "Name", "Explanations show this name.", "")
_FIND = item_field("findRegex", Kind.LINE, "Find", "/pattern/flags. Without g it replaces once.", "")
_REPLACE = item_field(
    "replaceString", Kind.TEXT, "Replace with", "{{match}}, $1 and $<name> give what was found.", ""
)
_TRIM = item_field("trimStrings", Kind.TEXT, "Trim out", "One to a line. Taken out of what was found.", "")
_MACROS = item_field(
    "substituteRegex", Kind.CHOICE, "Macros in the pattern", "Escaped values match only themselves.", 0,
    choices=((0, "Left as they are"), (1, "Expanded"), (2, "Expanded and escaped")),
)
# The value is `promptOnly`, plus 2 for `markdownOnly`.
_WHEN = item_field(
    "when", Kind.CHOICE, "Changes", "Entries get only the scripts that change the prompt.", 0,
    choices=((0, "The stored text"), (1, "Prompt only"), (2, "Display only"), (3, "Prompt and display")),
)
_PLACES = item_field(
    "placement", Kind.CHOICES, "Applies to", "Which texts it runs on.", [],
    choices=((1, "User’s messages"), (2, "Replies"), (5, "Entries"), (6, "Reasoning"), (3, "Slash commands")),
)
_DEPTHS = [
    item_field(
        key, Kind.OPTIONAL_NUMBER, text, "The newest message is at depth 0. Not for stored text.", None,
        none_label="No limit",
    )
    for key, text in (("minDepth", "From depth"), ("maxDepth", "To depth"))
]
# fmt: on


class TryOut(QWidget):
    """Runs in the worker, which stops a pattern that would run for ever."""

    def __init__(self, session: Session, background: AsyncWorker) -> None:
        super().__init__()
        self._session, self._background = session, background
        self.card: Card | None = None  # what {{char}} stands for, if not the chat's
        self._script: JsonObject | None = None
        self._is_typed = False
        self.text = ShortTextBox("Text to try it on", "Type a text to try it on", own_undo=True)
        self.result = ShortTextBox("Result")
        self.result.setReadOnly(True)
        self.result.setProperty("look", "card")
        self.verdict = label(look="help", wrap=True)
        boxes = row(self.text, self.result, spacing=14)
        heading = row(label("Try it", "strong"), self.verdict, grow=self.verdict)
        self.setLayout(column(heading, boxes, spacing=3, margins=(0, 4, 0, 0), grow=boxes))
        self.job = LatestJob(
            self, session, self._run, self._show, fail=self._fail, delay_ms=_PAUSE_MS, while_visible=self
        )
        self.text.edited.connect(self._note_typing)

    def show_script(self, script: JsonObject) -> None:
        self._script = script
        if not self._is_typed:
            messages = reversed(self._session.resolved.messages)
            places = script.get(_PLACES.name)
            is_user = isinstance(places, list) and 1 in places and 2 not in places
            self.text.show_text(next((each.text for each in messages if each.is_user == is_user), ""))
        self.job.restart()

    def _note_typing(self) -> None:
        self._is_typed = True
        self.job.restart()

    async def _run(self) -> tuple[str, str]:
        if not (self._script and text_at(self._script, _FIND.name)):
            return self.text.text(), ""
        request = replace(request_for(self._session.library, self._session.resolved, ""), books=())
        request = replace(request, cards=(self.card,)) if self.card else request
        return await self._background.run(TryScript(self._script, self.text.text(), request))

    def _show(self, outcome: tuple[str, str]) -> None:
        (result, problem), text = outcome, self.text.text()
        change = f"{counted(len(text), 'character')} before, {len(result):,} after."
        self.result.show_text("" if problem else result)
        self.verdict.setText(problem or (change if result != text else "It changes nothing in this text."))
        restyle(self.verdict, "look", "problem" if problem else "help")

    def _fail(self, problem: str) -> None:
        self._show(("", problem))


class ScriptsEditor(ListEditor):
    noun = "script"
    lines = ((_NAME, _WHEN), (_FIND, _MACROS), (_REPLACE, _TRIM), (_PLACES, *_DEPTHS))

    def __init__(self, session: Session, background: AsyncWorker) -> None:
        try_out = TryOut(session, background)
        advice = "A script finds and replaces text in messages or entries.\nThat can change what fires."
        super().__init__(EmptyState("brackets-curly", "No regex scripts", advice), try_out)
        self.try_out = try_out

    def new_item(self) -> JsonObject:
        return {
            "id": str(uuid4()), "scriptName": "", "findRegex": "", "replaceString": "", "trimStrings": [],
            "placement": [1, 2], "disabled": False, "markdownOnly": False, "promptOnly": True,
            "runOnEdit": True, "substituteRegex": 0, "minDepth": None, "maxDepth": None,
        }  # fmt: skip

    def title_of(self, item: JsonObject) -> str:
        return text_at(item, _NAME.name) or text_at(item, _FIND.name)

    def is_on(self, item: JsonObject) -> bool:
        return not item.get("disabled")

    def switched(self, item: JsonObject, *, on: bool) -> JsonObject:
        return {**item, "disabled": not on}

    def read(self, item: JsonObject, field: Field[Any]) -> Any:
        if field is _WHEN:
            return bool(item.get("promptOnly")) + 2 * bool(item.get("markdownOnly"))
        if field is _TRIM:
            trimmed, typed = texts_at(item, field.name), self.editors[field.name].control.text()
            # An empty line is not stored, and must stay while the next one is being typed.
            return typed if trimmed == _lines(typed) else "\n".join(trimmed)
        return super().read(item, field)

    def written(self, item: JsonObject, field: Field[Any], value: Any) -> JsonObject:
        if field is _WHEN:
            return {**item, "promptOnly": bool(value & 1), "markdownOnly": bool(value & 2)}
        return super().written(item, field, _lines(value) if field is _TRIM else value)

    def show_item(self, item: JsonObject) -> None:
        super().show_item(item)
        for field in _DEPTHS:
            self.editors[field.name].setEnabled(self.read(item, _WHEN) > 0)
        self.try_out.show_script(item)


def _lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if line]
