"""A chat pasted as text: SillyTavern's lines, `Name: words`, or bare paragraphs."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from studio.formats.chats.speakers import CHARACTER_WORDS, USER_WORDS, KnownNames, find_user
from studio.formats.codec import NoticeCollector
from studio.formats.io.files import errors_named
from studio.formats.io.json_text import LINE_BREAK
from studio.formats.sillytavern.chat_file import parse_lines, read_messages
from studio.lore.chat import Message

_SPEAKER = re.compile(
    r"\s*(?:\[[\d\s:./,APMapm-]+\]\s*)?(?P<bold>\*\*|__)?"
    # Titles, emoji and accents that are stored apart belong to a name. Marks that end a sentence do not.
    r"(?P<open>[\[<【])?(?P<name>\{\{\w+\}\}|(?:@|[\u2600-\u27bf\U0001f300-\U0001faff]\ufe0f? ?)?[^\W_]"
    r"(?:[\w .,'\"&/|#~-]|[^\x00-\x7f。，、！？：…（【】「]){0,59}?)(?(open)[\]>】])"
    r"(?P<aside> ?[(\[（【][^()\[\]（）【】]{1,60}[)\]）】])? ?"
    r"(?(bold)(?:(?P=bold)(?P<late> ?\([^()]{1,60}\))?[:：]|[:：](?P=bold))|(?::(?!//|\d)|：))\s*"
)
_LABELS = frozenset({
    "note", "notes", "nb", "ps", "p.s.", "ooc", "warning", "edit", "example", "summary", "location", "time",
    "date", "status", "inventory", "hint", "tip", "chapter", "scene", "setting", "weather", "mood", "hp",
})  # fmt: skip
_NARRATION = re.compile(
    r"(?i)^(?:i|you|he|she|it|we|they|there|then|and|but|so|for|in|as|here|this|that|one|note)\b"
    r"|\b(?:\w{3,}ed|said|says|reads?|asks|adds|is|was|are|were|thought|wrote|\w+ly|follows)$"
)
_PARTICLES = frozenset({"the", "of", "de", "van", "von", "la", "le", "du", "al", "da", "di", "der", "and"})


class _Line(NamedTuple):
    text: str
    name: str  # what stands before its colon, if that could be a name
    words: str
    opens_paragraph: bool
    aside: str  # in brackets after the name


def parse_pasted_chat(text: str, chat_id: str, user_name: str, character_name: str) -> list[Message]:
    text = text.lstrip("\ufeff")
    with errors_named("The pasted chat"):
        json_lines = parse_lines(text, NoticeCollector())
    if json_lines is not None:
        return [
            replace(message, name=message.name or (user_name if message.is_user else character_name))
            for message in read_messages(json_lines, chat_id, NoticeCollector())
        ]
    known_names = KnownNames(user_name, characters=(character_name,))
    known, named = known_names.roles, named_turns(text, known_names.roles)
    turns = named or _bare_turns(_lines(text))
    spoken = [
        Message(chat_id=chat_id, place=at, name=name, text=words) for at, (name, words) in enumerate(turns)
    ]
    user, _ = find_user(spoken, known_names)
    messages = []
    for place, message in enumerate(spoken):
        name, key = message.name, message.name.casefold()
        is_user = known.get(key, key == user) if name else not named and place % 2 == 0
        if not name or key in (*USER_WORDS, *CHARACTER_WORDS):
            name = (user_name if is_user else character_name) or name
        messages.append(replace(message, name=name, is_user=is_user))
    return messages


def named_turns(text: str, known: dict[str, bool]) -> list[tuple[str, str]]:
    """Returns each speaker's name and words, if anyone is named. `known` has names in lower case."""
    lines = _lines(text)
    speakers = _speakers(lines, known)
    return _turns_of(lines, speakers, known) if speakers else []


def _lines(text: str) -> list[_Line]:
    lines = []
    after_gap = True
    for line in LINE_BREAK.split(text.strip()):
        match = _SPEAKER.match(line.replace("\xa0", " "))
        name, words = (match["name"].strip(), line[match.end() :]) if match else ("", line)
        aside = (match["aside"] or match["late"] or "") if match else ""
        lines.append(_Line(line, name, words, after_gap, aside))
        after_gap = not line.strip()
    return lines


def _speakers(lines: list[_Line], known: dict[str, bool]) -> set[str]:
    """Picks those who are known or speak again. One line is enough only if nothing says otherwise."""
    counts = Counter(line.name.casefold() for line in lines if line.name)
    sure = {name for name in counts if name in known}
    maybe = [line for line in lines if line.name and line.name.casefold() not in _LABELS]
    sure |= {
        line.name.casefold() for line in maybe if counts[line.name.casefold()] > 1 and _is_brief(line.name)
    }
    is_all_named = bool(sure) and all(line.name or not line.text.strip() for line in lines)
    maybe = [line for line in maybe if _is_name(line.name) or (is_all_named and _is_brief(line.name))]
    if not sure and lines[0] not in maybe[:1]:
        return set()
    spaced = [line.opens_paragraph for line in lines[1:] if line.name.casefold() in sure]
    needs_gap = bool(spaced) and all(spaced)
    return sure | {line.name.casefold() for line in maybe if line.opens_paragraph or not needs_gap}


def _is_brief(name: str) -> bool:
    """“the old witch” may be a speaker, and “the sign reads” is not."""
    is_description = len(name.split()) <= 3 and not _NARRATION.search(name) and not name[0].isdigit()
    return len(name.split()) == 1 or _is_name(name) or is_description


def _is_name(name: str) -> bool:
    words = name.split()
    is_capitalised = all(not word[0].islower() or word in _PARTICLES for word in words)
    length = sum(word not in _PARTICLES and word[0].isalnum() for word in words)
    return (
        length <= 4
        and is_capitalised
        and not name[0].isdigit()
        and words[0].casefold().rstrip(",") not in _LABELS
    )


def _turns_of(lines: list[_Line], speakers: set[str], known: dict[str, bool]) -> list[tuple[str, str]]:
    """An aside that a speaker always has is part of the name. Any other opens the message."""
    asides = Counter(name for name, _ in {(line.name.casefold(), line.aside) for line in lines})
    turns: list[tuple[str, list[str]]] = []
    for line in lines:
        if (key := line.name.casefold()) in speakers:
            whole = line.name + line.aside
            if whole.casefold() in known or (asides[key] == 1 and key not in known):
                turns.append((whole, [line.words]))
            else:
                turns.append((line.name, [f"{line.aside} {line.words}"]))
        elif turns:
            turns[-1][1].append(line.text)
        else:
            turns.append(("", [line.text]))  # an opening without a name is the character's greeting
    return [(name, "\n".join(words).strip()) for name, words in turns]


def _bare_turns(lines: list[_Line]) -> list[tuple[str, str]]:
    paragraphs = re.split(r"\n\s*\n", "\n".join(line.text for line in lines))
    return [("", paragraph.strip()) for paragraph in paragraphs if paragraph.strip()]
