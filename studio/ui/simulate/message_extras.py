"""What a message holds besides its text: the model's reasoning, files and pictures."""

from PySide6.QtWidgets import QWidget

from studio.common.english import counted, one_line
from studio.formats.io.json_text import objects_in, text_at
from studio.formats.sillytavern.chat_file import attachments, message_extras
from studio.lore.chat import Message
from studio.ui.widgets.dialogs import show_details


def extras_label(message: Message) -> str:
    """Returns a few words on what there is, or an empty text."""
    count = len(attachments(message)) + len(_media(message))
    return " · ".join(
        ["Reasoning"] * bool(_reasoning(message)) + [counted(count, "attachment")] * bool(count)
    )


def show_extras(parent: QWidget, message: Message) -> None:
    parts = [f"Reasoning:\n{reasoning}"] if (reasoning := _reasoning(message)) else []
    for file in attachments(message):
        text = text_at(file, "text") or "The chat does not have the text of this file."
        parts.append(f"File “{text_at(file, 'name') or text_at(file, 'url')}”:\n{text}")
    for each in _media(message):
        parts.append(f"Picture, sound or video:\n{text_at(each, 'title') or 'It has no title.'}")
    heading = f"What comes with this message of {one_line(message.name, 60)}"
    show_details(parent, heading, parts, "Reasoning and attachments")


def _reasoning(message: Message) -> str:
    return text_at(message_extras(message), "reasoning").strip()


def _media(message: Message) -> list[dict[str, object]]:
    extras = message_extras(message)
    return objects_in(extras.get("media")) or [dict(extras)] * bool(extras.get("image"))
