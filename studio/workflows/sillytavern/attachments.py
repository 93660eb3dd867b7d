"""Brings the texts of attached files, which SillyTavern keeps outside the chat's own file."""

from dataclasses import replace
from typing import Any

from studio.common.errors import StudioError
from studio.common.progress import Cancelled
from studio.formats.io.json_text import text_at
from studio.formats.sillytavern.chat_file import EXTRAS, message_extras
from studio.lore.chat import Message
from studio.services.sillytavern.install import Install


def with_attached_texts(install: Install, message: Message) -> Message:
    """An attachment whose file cannot be read stays without text, and the replay reports it."""
    extras = dict(message_extras(message))
    if "file" in extras:  # older messages have one at most
        extras["file"] = _with_text(install, extras["file"])
    if isinstance(extras.get("files"), list):
        extras["files"] = [_with_text(install, each) for each in extras["files"]]
    if extras == message_extras(message):
        return message
    return replace(message, carried={**message.carried, EXTRAS: extras})


def _with_text(install: Install, attachment: Any) -> Any:
    if not isinstance(attachment, dict) or text_at(attachment, "text"):
        return attachment
    try:
        data = install.read_attachment(text_at(attachment, "url"))
    except Cancelled:
        raise
    except StudioError:
        return attachment
    # SillyTavern's page reads it as UTF-8, whatever it is.
    return attachment if data is None else attachment | {"text": data.decode("utf-8-sig", errors="replace")}
