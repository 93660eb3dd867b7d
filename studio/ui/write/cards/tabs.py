"""The card editor's tabs of plain fields."""

from collections.abc import Mapping
from functools import cache, partial
from typing import Any

from PySide6.QtCore import QDateTime, QLocale, Qt
from PySide6.QtWidgets import QMenu

from studio.common.english import one_line
from studio.formats.cards.edits import all_values
from studio.lore import card_fields as fields
from studio.lore.card import Card
from studio.ui.widgets.basics import STRETCH, column, frame, label, row, tool_button
from studio.ui.widgets.chips import KeyChips
from studio.ui.widgets.choosers import Chooser, NumberBox
from studio.ui.widgets.menus import add_action, live_menu
from studio.ui.widgets.text import TextBox
from studio.ui.write.cards.form import Caption, CardDraft, CardTab, shared
from studio.ui.write.cards.text_counts import TextCounts
from studio.ui.write.spelling import SpellCheck

_LAST_SECOND = 253_402_300_799  # of the year 9999


class CharacterTab(CardTab):
    def __init__(self, draft: CardDraft, counts: TextCounts) -> None:
        super().__init__(draft, counts)
        description = self.text_area(fields.DESCRIPTION)
        sketches = shared(row(self.text_area(fields.PERSONALITY), self.text_area(fields.SCENARIO)), 1, 1)
        self.setLayout(shared(column(description, sketches), 3, 2))


class ExamplesTab(CardTab):
    def __init__(self, draft: CardDraft, counts: TextCounts) -> None:
        super().__init__(draft, counts)
        self.setLayout(self.text_area(fields.EXAMPLES))


class InstructionsTab(CardTab):
    def __init__(self, draft: CardDraft, counts: TextCounts) -> None:
        super().__init__(draft, counts)
        overrides = [
            self.text_area(each, help_below=True) for each in (fields.SYSTEM_PROMPT, fields.POST_HISTORY)
        ]
        note = self.text_area(fields.NOTE)
        self.note_depth = NumberBox(fields.NOTE_DEPTH.label, (0, 10_000))
        self.note_role = Chooser(fields.NOTE_ROLE.label)
        placing = column(
            self.captioned(fields.NOTE_DEPTH, self.note_depth, help_below=True),
            self.captioned(fields.NOTE_ROLE, self.note_role, help_below=True),
            STRETCH,
        )
        below = shared(row(note, frame(placing)), 3, 1)
        self.setLayout(shared(column(shared(row(*overrides), 1, 1), below), 1, 1))
        self.note_depth.edited.connect(lambda depth: draft.type({fields.NOTE_DEPTH: depth}))
        self.note_role.chosen.connect(lambda role: draft.change({fields.NOTE_ROLE: role}, "change card"))

    def show_card(self, card: Card) -> None:
        super().show_card(card)
        self.note_depth.show_number(fields.NOTE_DEPTH.read(card.values))
        self.note_role.offer(fields.NOTE_ROLES, fields.NOTE_ROLE.read(card.values))


@cache
def _languages() -> dict[str, str]:
    """Returns the languages' names by ISO 639-1 code, in the order of the names."""
    part_1 = QLocale.LanguageCodeType.ISO639Part1
    named = {
        QLocale.languageToCode(each, part_1): QLocale.languageToString(each) for each in QLocale.Language
    }
    return dict(sorted(((code, name) for code, name in named.items() if len(code) == 2), key=lambda x: x[1]))


class AboutTab(CardTab):
    def __init__(self, draft: CardDraft, counts: TextCounts) -> None:
        super().__init__(draft, counts)
        self._code: str | None = None  # of the translation being shown
        self._translations: dict[str, Any] = {}
        lines = [self.text_line(each) for each in (fields.CREATOR, fields.VERSION, fields.NICKNAME)]
        self.tags = KeyChips(fields.TAGS.label, "Add a tag")
        self.language = Chooser("The notes’ language")
        self.language.setMinimumContentsLength(14)
        self.language_menu = live_menu(self, self._fill_languages)
        add = tool_button("plus", "Add a translation", self.language_menu)
        self.remove = tool_button("trash", "Remove the translation", self._remove)
        self.caption = Caption(self.language, add, self.remove)
        self.notes = TextBox(fields.CREATOR_NOTES.label)
        self.controls[fields.CREATOR_NOTES] = self.notes
        self._spell_check = SpellCheck(self.notes, draft.spelling)
        tags, notes = self.captioned(fields.TAGS, self.tags), column(self.caption, self.notes, spacing=4)
        self.setLayout(shared(column(shared(row(*lines), 1, 1, 1), tags, notes), 0, 0, 1))
        self.tags.edited.connect(lambda tags: draft.type({fields.TAGS: tags}))
        self.language.chosen.connect(self._choose)
        self.notes.edited.connect(self._type)

    def show_card(self, card: Card) -> None:
        super().show_card(card)
        values = all_values(card)
        self.tags.show_keys(fields.TAGS.read(values))
        self._translations = fields.TRANSLATED_NOTES.read(values)
        codes = [code for code, text in self._translations.items() if isinstance(text, str)]
        code = self._code = self._code if self._code in codes else None
        options = [(each, _languages().get(each, each)) for each in codes]
        self.language.offer([(None, "Main notes"), *options], code)
        self.remove.setEnabled(code is not None)
        text = fields.CREATOR_NOTES.read(values) if code is None else self._translations[code]
        field = fields.CREATOR_NOTES if code is None else fields.TRANSLATED_NOTES
        self.caption.say(field.label, field.help)
        self.caption.show_need(field.since, card, is_used=bool(text) or code is not None)
        self._spell_check.set_wanted(code is None)  # a translation is in another language
        self.notes.show_text(text)
        self.counts.count((fields.CREATOR_NOTES, code), text)

    def show_counts(self) -> None:
        self.caption.tokens.setText(self.counts.figure((fields.CREATOR_NOTES, self._code)))

    def _choose(self, code: str | None) -> None:
        self._code = code
        if card := self.draft.card:
            self.show_card(card)
            self.show_counts()

    def _type(self, text: str) -> None:
        if self._code is None:
            self.draft.type({fields.CREATOR_NOTES: text})
        else:
            self.draft.type({fields.TRANSLATED_NOTES: {**self._translations, self._code: text}})

    def _fill_languages(self, menu: QMenu) -> None:
        menu.setStyleSheet("QMenu { menu-scrollable: 1; }")  # or its columns would fill the screen
        for code, name in _languages().items():
            if code not in self._translations:
                add_action(menu, f"{name}\t{code}", partial(self._add, code))

    def _add(self, code: str) -> None:
        self.draft.change({fields.TRANSLATED_NOTES: {**self._translations, code: ""}}, "add translation")
        self._choose(code)
        self.notes.setFocus()

    def _remove(self) -> None:
        kept = {code: text for code, text in self._translations.items() if code != self._code}
        self.draft.change({fields.TRANSLATED_NOTES: kept}, "remove translation")


class NotesTab(CardTab):
    def __init__(self, draft: CardDraft, counts: TextCounts) -> None:
        super().__init__(draft, counts)
        self.setLayout(self.text_area(fields.NOTES))


class DetailsTab(CardTab):
    def __init__(self, draft: CardDraft, counts: TextCounts) -> None:
        super().__init__(draft, counts)
        self.dates = {field: label() for field in (fields.CREATED, fields.MODIFIED)}
        self.source, self.assets = _listing(fields.SOURCE.label), _listing(fields.ASSETS.label)
        self.others = _listing("Other fields")
        caption = Caption()
        caption.say("Other fields", "Other programs’ data. It is exported without changes.")
        dates = row(*(self.captioned(field, shown) for field, shown in self.dates.items()))
        lists = row(self.captioned(fields.SOURCE, self.source), column(caption, self.others, spacing=4))
        assets = self.captioned(fields.ASSETS, self.assets)
        self.setLayout(shared(column(shared(dates, 1, 1), shared(lists, 1, 1), assets), 0, 1, 1))

    def show_card(self, card: Card) -> None:
        super().show_card(card)
        values = all_values(card)
        for field, shown in self.dates.items():
            shown.setText(_date(field.read(values)))
        self.source.show_text("\n".join(one_line(str(each), 500) for each in fields.SOURCE.read(values)))
        self.assets.show_text("\n".join(map(_asset_line, fields.ASSETS.read(values))))
        self.others.show_text("\n".join(fields.undeclared(values)))


def _listing(name: str) -> TextBox:
    box = TextBox(name, "None")
    box.setProperty("look", "card")
    box.setTextInteractionFlags(
        Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
    )
    return box


def _date(seconds: float) -> str:
    if seconds > _LAST_SECOND:  # some programs write milliseconds
        seconds //= 1000
    if not 0 < seconds <= _LAST_SECOND:
        return "Unknown"
    return QLocale().toString(QDateTime.fromSecsSinceEpoch(int(seconds)), "d MMMM yyyy, HH:mm")


def _asset_line(asset: object) -> str:
    if not isinstance(asset, Mapping):
        return one_line(str(asset))
    name, kind, ending, uri = (str(asset.get(key, "")) for key in ("name", "type", "ext", "uri"))
    if uri.startswith("data:"):
        uri = f"embedded, {max(1, round(len(uri) * 0.75 / 1000)):,} kB"
    elif uri.startswith("__asset:"):
        uri = "stored in the card’s PNG"
    elif uri.startswith("embeded://"):
        uri = "a file of the card’s CHARX"
    elif uri == "ccdefault:":
        uri = "the card’s picture" if kind == "icon" else "the host’s default"
    return "  ·  ".join(one_line(part) for part in (name, kind, ending, uri) if part)
