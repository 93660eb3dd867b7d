"""What a file of text is: JSON, JSON Lines, a table or a chat."""

import re
from typing import Any

from studio.formats import bible, ledger_csv, openai_chat, sillytavern_chat, text_chat
from studio.formats.codec import Unreadable
from studio.formats.decoding import decode_text
from studio.formats.json_text import LINE_BREAK, check_json_size, json_part, parse_json, parse_json_lines
from studio.formats.notes import Notes
from studio.formats.sheet_reader import LAYOUT
from studio.formats.speakers import Cast
from studio.formats.tables.reader import read_table

_JSON_BYTES = re.compile(rb'(?:\xef\xbb\xbf)?\s*+[\[{]\s*+[\[{"]')
# Not “{{user}}: …”, “[12:30] Ada: …” or a title in brackets.
_JSON = re.compile(r"\s*+(?:/[/*]|\{(?!\{\w+\}\})|\[(?![\w ][^\]\[{\"\n]{0,60}\]))")
_MARKUP = re.compile(r"\s*+<")
_FRONTMATTER = re.compile(r"(?s)\s*+---.{0,2000}?\n(?:keys|constant):")
_LORE_FILE = "this is one file of a terva lore folder. Give the whole folder."
_UNKNOWN = (
    "this is not JSON (line 1, column 1), not a table with a header row such as “Title, Keys, Text”, "
    "and not a chat with lines such as “Name: words”."
)


def parse_text(data: bytes, notes: Notes, cast: Cast | None) -> Any:
    if _JSON_BYTES.match(data):
        check_json_size(data)  # before decoding doubles the memory
    text = json_part(decode_text(data, notes))
    if _MARKUP.match(text):
        raise Unreadable("this is a web page or XML, not JSON. The download may have saved the page instead.")
    if bible.is_bible(text):
        return text
    lines = sillytavern_chat.parse_lines(text, notes)
    if lines is None and LINE_BREAK.search(text, 0, len(text) - 2):  # or a book on one line is parsed twice
        lines = parse_json_lines(text, notes, openai_chat.SIGNS, openai_chat.is_line)
    if lines is not None:
        return lines
    if not _JSON.match(text):
        table = read_table(text, ledger_csv.LAYOUT, notes) or read_table(text, LAYOUT, notes)
        if found := table or text_chat.find_script(text, cast):
            return found
        if not text[:1000].lstrip().startswith(("[", "{")):
            raise Unreadable(_LORE_FILE if _FRONTMATTER.match(text) else _UNKNOWN)
    return parse_json(text, notes)
