"""An editor for each kind of declared field."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QGridLayout, QLayout, QMenu, QWidget

from studio.lore.field import Field, Kind
from studio.ui.widgets.basics import STRETCH, column, label, link_button, row, show_tick, tool_button, tooltip
from studio.ui.widgets.chips import KeyChips
from studio.ui.widgets.choosers import MIXED_LABEL, Chooser, NumberBox
from studio.ui.widgets.menus import add_action, live_menu, menu_text
from studio.ui.widgets.text import LineBox, ShortTextBox


class FieldEditor(QWidget):
    """An editor holds the field's label, its control and its line of help."""

    edited = Signal(object)
    control: Any

    def __init__(self, field: Field[Any]) -> None:
        super().__init__()
        self.field = field
        self.help = label(field.full_help, "help", wrap=True)

    def show_value(self, value: Any) -> None:
        raise NotImplementedError

    def show_mixed(self, shared: list[str]) -> None:
        """Shows that the entries differ. For a list, `shared` has the items that they all have."""
        self.show_value(shared)

    def wait_until_finished(self) -> None:
        """Reports a typed value once it is finished, rather than at each keystroke."""

    def make_compact(self) -> None:
        """Moves the help into a tooltip."""
        self.help.hide()
        self.setToolTip(tooltip(self.field.full_help))

    def _stack(self, *controls: QWidget | QLayout) -> None:
        self.setLayout(column(label(self.field.label), *controls, self.help, spacing=3))


class SwitchEditor(FieldEditor):
    def __init__(self, field: Field[Any]) -> None:
        super().__init__(field)
        self.control = QCheckBox(field.label)
        self.control.clicked.connect(lambda: self.edited.emit(self.control.isChecked()))
        self.setLayout(column(self.control, row(23, self.help, spacing=0), spacing=1))

    def show_value(self, value: Any) -> None:
        show_tick(self.control, bool(value))

    def show_mixed(self, shared: list[str]) -> None:
        show_tick(self.control, None)


class LineEditor(FieldEditor):
    def __init__(self, field: Field[Any]) -> None:
        super().__init__(field)
        self.control = LineBox(field.label)
        self.control.textEdited.connect(self._report)
        self._stack(self.control)

    def show_value(self, value: Any) -> None:
        self.control.setPlaceholderText("")
        self.control.show_text(value)

    def show_mixed(self, shared: list[str]) -> None:
        self.control.setPlaceholderText(MIXED_LABEL)
        self.control.show_text("")

    def wait_until_finished(self) -> None:
        self.control.textEdited.disconnect(self._report)
        self.control.editingFinished.connect(self._report)

    def _report(self) -> None:
        if self.control.isModified():
            self.edited.emit(self.control.text())


class TextEditor(FieldEditor):
    """Where the field's default is None, that is shown as a placeholder, and a link goes back to it."""

    def __init__(self, field: Field[Any]) -> None:
        super().__init__(field)
        self.control = ShortTextBox(field.label)
        self.control.edited.connect(self.edited.emit)
        self.reset = link_button("Reset", partial(self.edited.emit, None))
        self.reset.setToolTip(f"Back to {field.none_label}")
        self.reset.setFixedHeight(self.fontMetrics().height())
        heading = row(label(field.label), STRETCH, self.reset)
        self.setLayout(column(heading, self.control, self.help, spacing=3, grow=self.control))

    def show_value(self, value: Any) -> None:
        self.control.setPlaceholderText(self.field.none_label if value is None else "")
        self.control.show_text(value or "")
        self.reset.setVisible(self.field.default is None and value is not None)


class KeysEditor(FieldEditor):
    def __init__(self, field: Field[Any]) -> None:
        super().__init__(field)
        self.control = KeyChips(field.label)
        self.control.edited.connect(self.edited)
        self._stack(self.control)

    def show_value(self, value: Any) -> None:
        self.control.show_keys(value)

    def wait_until_finished(self) -> None:
        self.control.is_live = False


class NumberEditor(FieldEditor):
    def __init__(self, field: Field[Any]) -> None:
        super().__init__(field)
        optional = field.kind is Kind.OPTIONAL_NUMBER
        decimals = 2 if isinstance(field.default, float) else 0
        self.control = NumberBox(field.label, field.limits, field.none_label if optional else "", decimals)
        if field.kind is Kind.LEVEL:
            self.control.setSpecialValueText(field.none_label)
        self.control.setFixedWidth(self.fontMetrics().horizontalAdvance("As the profile says") + 44)
        self.control.edited.connect(self.edited)
        self._line = row(label(field.label, wrap=True), self.control)
        self.setLayout(column(self._line, self.help, spacing=3))

    def show_value(self, value: Any) -> None:
        unset = value is None and self.field.kind is not Kind.OPTIONAL_NUMBER
        self.control.show_number(self.field.default if unset else value)

    def show_mixed(self, shared: list[str]) -> None:
        self.control.show_mixed()

    def wait_until_finished(self) -> None:
        self.control.setKeyboardTracking(False)

    def make_compact(self) -> None:
        super().make_compact()
        self._line.setDirection(QBoxLayout.Direction.TopToBottom)
        self._line.setSpacing(3)
        self.control.setMinimumWidth(88)
        self.control.setMaximumWidth(self.maximumWidth())


class ChoiceEditor(FieldEditor):
    def __init__(self, field: Field[Any]) -> None:
        super().__init__(field)
        self.control = Chooser(field.label)
        self.control.chosen.connect(self.edited)
        self._stack(self.control)

    def show_value(self, value: Any) -> None:
        self.control.offer(options_for(self.field, value), value)

    def show_mixed(self, shared: list[str]) -> None:
        self.control.setPlaceholderText(MIXED_LABEL)
        self.control.offer(options_for(self.field, self.field.default), MIXED_LABEL)


class ChoicesEditor(FieldEditor):
    def __init__(self, field: Field[Any]) -> None:
        super().__init__(field)
        self.boxes = {value: QCheckBox(text) for value, text in field.choices}
        self._unknown: list[object] = []
        grid = self._grid = QGridLayout()
        for index, box in enumerate(self.boxes.values()):
            grid.addWidget(box, *divmod(index, 2))
            box.clicked.connect(self._report)
        self._stack(grid)

    def show_value(self, value: Any) -> None:
        self._unknown = [each for each in value if each not in self.boxes]
        for choice, box in self.boxes.items():
            box.setChecked(choice in value)

    def make_compact(self) -> None:
        super().make_compact()
        for index, box in enumerate(self.boxes.values()):
            self._grid.addWidget(box, *divmod(index, 3))

    def _report(self) -> None:
        self.edited.emit([choice for choice, box in self.boxes.items() if box.isChecked()] + self._unknown)


class CharacterFilterEditor(FieldEditor):
    def __init__(self, field: Field[Any]) -> None:
        super().__init__(field)
        self._value: Mapping[str, Any] = {}
        self.mode = Chooser("Kind of character filter")
        self.names = KeyChips("Character names", "Add a name")
        self.tags = KeyChips("Character tags", "Add a tag")
        self.tag_names: Mapping[str, str] = {}  # by id, which is what the filter holds
        self.tag_menu = live_menu(self, self._offer_tags)
        self._offer = tool_button("tag", "Add one of the profile’s tags", self.tag_menu)
        self.mode.chosen.connect(lambda exclude: self._report(isExclude=exclude))
        self.names.edited.connect(lambda names: self._report(names=names))
        self.tags.edited.connect(self._set_tags)
        self._stack(self.mode, self.names, row(self.tags, self._offer, spacing=2, grow=self.tags))

    def show_value(self, value: Any) -> None:
        self._value = value or {}
        self.mode.offer(
            [(False, "Only these, if any"), (True, "All but these")], bool(self._value.get("isExclude"))
        )
        self.names.show_keys([str(name) for name in self._value.get("names") or []])
        self.tags.show_keys([self.tag_names.get(str(tag), str(tag)) for tag in self._value.get("tags") or []])
        self._offer.setVisible(bool(self.tag_names))

    def show_mixed(self, shared: list[str]) -> None:
        self.show_value(None)
        self.mode.setPlaceholderText(MIXED_LABEL)
        self.mode.setCurrentIndex(-1)

    def wait_until_finished(self) -> None:
        self.names.is_live = self.tags.is_live = False

    def _offer_tags(self, menu: QMenu) -> None:
        chosen = self.tags.keys()
        for name in sorted(self.tag_names.values(), key=str.casefold):
            toggled = [each for each in chosen if each != name] if name in chosen else [*chosen, name]
            add_action(menu, menu_text(name), partial(self._set_tags, toggled), checked=name in chosen)

    def _set_tags(self, names: list[str]) -> None:
        ids = {name: tag for tag, name in self.tag_names.items()}
        self._report(tags=[ids.get(name, name) for name in names])

    def _report(self, **changed: object) -> None:
        self.edited.emit({"isExclude": False, "names": [], "tags": [], **self._value, **changed})


_EDITORS: dict[Kind, type[FieldEditor]] = {
    Kind.LINE: LineEditor,
    Kind.TEXT: TextEditor,
    Kind.KEYS: KeysEditor,
    Kind.SWITCH: SwitchEditor,
    Kind.OVERRIDE: ChoiceEditor,
    Kind.NUMBER: NumberEditor,
    Kind.OPTIONAL_NUMBER: NumberEditor,
    Kind.LEVEL: NumberEditor,
    Kind.CHOICE: ChoiceEditor,
    Kind.CHOICES: ChoicesEditor,
    Kind.CHARACTER_FILTER: CharacterFilterEditor,
}


def editor_for(field: Field[Any]) -> FieldEditor:
    return _EDITORS[field.kind](field)


def options_for(field: Field[Any], value: object) -> list[tuple[object, str]]:
    """Returns the field's choices, and the present value if a file gave it another."""
    if field.kind is Kind.OVERRIDE:
        return [(None, field.none_label), (True, "Yes"), (False, "No")]
    options: list[tuple[object, str]] = list(field.choices)
    if all(choice != value for choice, _ in options):
        options.append((value, field.none_label if value is None else f"Unknown ({value})"))
    return options
