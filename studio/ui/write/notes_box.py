"""The box for an entry's or a book's private notes."""

from studio.lore import fields
from studio.ui.widgets.text import TextBox


def notes_box(lines: int) -> TextBox:
    box = TextBox(fields.NOTES.label, fields.NOTES.help)
    box.setAccessibleDescription(fields.NOTES.help)
    box.setFixedHeight(box.fontMetrics().lineSpacing() * lines + 22)
    return box
