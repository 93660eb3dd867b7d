"""The entry editor."""

from typing import Any

from PySide6.QtGui import QHideEvent, QResizeEvent, QTextCursor

from studio.checks.lore.runaway import RUNAWAY_REGEX
from studio.common.english import one_line
from studio.formats.books import arc_mark
from studio.hosts.registry import host_of
from studio.lore import fields
from studio.lore.book import Book, Folder
from studio.lore.entry import Entry
from studio.lore.field import Field
from studio.lore.profile import Profile
from studio.ui.core.session import Session, ViewState
from studio.ui.core.star_button import StarButton
from studio.ui.history.versions import show_history
from studio.ui.live.results import LiveResults
from studio.ui.problems.entry_list import EntryProblems
from studio.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    check_box,
    column,
    delay,
    frame,
    label,
    link_button,
    row,
)
from studio.ui.widgets.chips import Capped, KeyChips
from studio.ui.widgets.macro_completer import MacroCompleter
from studio.ui.widgets.section import Section
from studio.ui.widgets.text import TextBox
from studio.ui.write.keys.tools import KeyTools
from studio.ui.write.page import PAGE_MARGINS, RecordPage, beside_rail, notes_box
from studio.ui.write.picture import PictureWell
from studio.ui.write.preview import Preview, TextAndPreview, looks_different
from studio.ui.write.rules_form import RulesForm
from studio.ui.write.spelling import SpellCheck
from studio.ui.write.turn_strip import TurnStrip
from studio.workflows.write.writing import set_field

_SHOWS_PREVIEW = ViewState("shows-preview", True)  # of a text that has Markdown
_PREVIEW_PAUSE_MS = 600


class EntryPage(RecordPage[Entry]):
    def __init__(self, session: Session, engine: LiveResults) -> None:
        super().__init__(session, "Title", "Untitled entry")
        self._engine = engine
        self._shown: Entry | None = None
        self._profile: Profile | None = None  # it names the tags of the character filter
        self.picture = PictureWell(session, 52, 52, "image")
        self.path = ElidedLabel(look="help")
        self.history = link_button("History…", lambda: show_history(self, session, self.record))
        self.tokens = label(look="muted")
        self.star = StarButton(session)
        self.switch = check_box("On", "An entry that is switched off never fires.")
        self.constant = check_box(fields.CONSTANT.label, fields.CONSTANT.help)
        self.keys = KeyChips(fields.KEYS.label)
        self.keys_area = Capped(self.keys)
        self.keys_help = ElidedLabel(look="help")
        self.warning = label(look="problem", wrap=True)
        self.problems = EntryProblems(session, engine.problems)
        self.text = TextBox(fields.CONTENT.label, "Write what the model should know.")
        self.completer = MacroCompleter(self.text, lambda: host_of(session.resolved.profile).macro_names)
        self.preview = Preview()
        self.preview_switch = check_box("Preview", "It opens by itself when the text has Markdown.")
        self._preview_timer = delay(self, _PREVIEW_PAUSE_MS, self._offer_preview)
        self.notes = notes_box(6)
        self.notes_section = Section(fields.NOTES.label, self.notes)
        self.rules = RulesForm()
        self.strip = TurnStrip(session, engine.replays)
        self.key_tools = KeyTools(session, engine, self.text)
        for box in (self.text, self.notes):
            SpellCheck(box, engine.spelling)
        self._lay_out()
        self.preview.hide()

        self.title.textEdited.connect(lambda text: self._set(fields.TITLE, text))
        self.title.returnPressed.connect(self.keys.setFocus)
        self.keys.box.textEdited.connect(self.keys_area.show_focus)
        self.keys.done.connect(self._start_on_text)
        self.switch.clicked.connect(lambda on: self._set(fields.DISABLED, not on))
        self.constant.clicked.connect(lambda on: self._set(fields.CONSTANT, on))
        self.keys.edited.connect(lambda keys: self._set(fields.KEYS, keys))
        self.text.edited.connect(lambda text: self._set(fields.CONTENT, text))
        self.notes.edited.connect(lambda text: self._set(fields.NOTES, text))
        self.rules.edited.connect(self._set)
        self.preview_switch.toggled.connect(self.preview.setVisible)
        self.preview_switch.clicked.connect(self._note_preview_choice)
        engine.tokens.changed.connect(self._show_status)
        engine.replays.replayed.connect(self._show_status)
        engine.problems.changed.connect(self._show_warnings)

    def show_record(self, record: Entry) -> None:
        profile = self.session.resolved.profile
        if record is not self._shown or profile is not self._profile:
            is_another = self._shown is None or self._shown.id != record.id
            self._shown, self._profile = record, profile
            self.title.show_text(record.get(fields.TITLE))
            self.title.setPlaceholderText(record.label if any(record.get(fields.KEYS)) else "Untitled entry")
            self.star.show_entry(record.id)
            self.picture.show_owner(record)
            self.switch.setChecked(not record.get(fields.DISABLED))
            self.constant.setChecked(record.get(fields.CONSTANT))
            self.keys.show_keys(record.get(fields.KEYS))
            self.keys_help.setText(
                "Not needed while the entry is constant." if record.get(fields.CONSTANT) else fields.KEYS.help
            )
            self.text.show_text(record.get(fields.CONTENT))
            self.preview.show_text(record.get(fields.CONTENT), at_once=is_another)
            if is_another:
                self.preview_switch.setChecked(self._wants_preview())
            else:
                self._preview_timer.start()
            self.notes.show_text(record.get(fields.NOTES))
            self.notes_section.show_summary(one_line(record.get(fields.NOTES)))
            self.rules.show_entries([record], profile)
            self.key_tools.show_entry(record)
        self._show_status()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous() and self.window().isVisible():
            self._engine.problems.note_open_entry("")

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.keys_area.fit()

    def _lay_out(self) -> None:
        panes = TextAndPreview(self.text, self.preview)
        text_help = ElidedLabel(fields.CONTENT.help, "help")
        heading = column(
            row(self.path, self.history, grow=self.path),
            row(self.title, self.star, self.constant, self.switch, spacing=14, grow=self.title),
            spacing=4,
        )
        main = column(
            row(self.picture, heading, spacing=10, grow=heading),
            self.warning,
            self.problems,
            6,
            row(label(fields.KEYS.label, "strong"), self.keys_help, STRETCH),
            self.keys_area,
            self.key_tools.bar,
            2,
            row(
                label(fields.CONTENT.label, "strong"), text_help, STRETCH, self.tokens, 6, self.preview_switch
            ),
            panes,
            8,
            self.strip,
            spacing=4,
            margins=PAGE_MARGINS,
            grow=panes,
        )
        sections = column(
            self.notes_section,
            self.key_tools.evidence,
            self.key_tools.links,
            self.rules,
            spacing=0,
            grow=self.rules,
        )
        self.setLayout(beside_rail("entry", main, frame(sections, "rail")))

    def _set(self, field: Field[Any], value: object) -> None:
        if entry := self.record:
            self.session.apply(set_field([entry], field, value))

    def _start_on_text(self) -> None:
        self.text.setFocus()
        self.text.moveCursor(QTextCursor.MoveOperation.End)

    def _wants_preview(self) -> bool:
        return self.session.recall(_SHOWS_PREVIEW) and looks_different(self.text.text())

    def _offer_preview(self) -> None:
        """While an entry is open its preview never closes by itself, or the page would jump about."""
        if not self.preview_switch.isChecked() and self._wants_preview():
            self.preview_switch.setChecked(True)

    def _note_preview_choice(self, shown: bool) -> None:
        if shown or looks_different(self.text.text()):
            self.session.remember(_SHOWS_PREVIEW, shown)

    def _show_status(self) -> None:
        if (entry := self.record) is None:
            return
        place, model = "  ›  ".join(each.name for each in self._around(entry)), arc_mark.model_of(entry)
        self.path.setText(f"{place}  ·  drafted by {model}" if model else place)
        self.strip.show_entry(entry.id)
        self.problems.show_entry(entry.id)
        self.tokens.setText(self._engine.tokens.phrase([entry]))
        self._show_warnings()

    def _around(self, entry: Entry) -> list[Book | Folder]:
        lorebook = self.library.lorebook(entry.book_id)
        return [lorebook.book, *(lorebook.folder_path(entry) if entry.folder_id else ())]

    def _show_warnings(self) -> None:
        if (entry := self.record) is None:
            return
        around = self._around(entry)
        warnings = [
            f"“{each.name}” is switched off, so this entry is too." for each in around if not each.enabled
        ][:1]
        if not any(problem.rule == RUNAWAY_REGEX for problem in self.problems.shown):
            warnings += self._engine.replays.overview.key_problems.get(entry.id, ())
        self.warning.setText("\n".join(warnings))
        self.warning.setVisible(bool(warnings))
