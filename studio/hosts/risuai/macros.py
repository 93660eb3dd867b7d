"""The macros whose results are known. RisuAI has many more, which are left as they are written."""

import re

from studio.lore.card import Card

NAMES = ("char", "user", "br", "comment", "hidden_key")
_TAG = re.compile("(?i)<(char|bot|user)>")
_BRACES = re.compile(r"(\{\{|\}\})")
_IGNORED = str.maketrans("", "", " _-")


def name_of(card: Card) -> str:
    return (card.text("nickname") if card.version == 3 else "") or card.name


def expand(character: str, user: str, text: str) -> str:
    if "<" in text:
        text = _TAG.sub(r"{{\1}}", text)
    if "{{" not in text:
        return text
    results = {"char": character, "bot": character, "user": user, "br": "\n", "newline": "\n"}
    results |= {"comment": "", "hiddenkey": ""}
    unclosed: list[list[str]] = [[]]
    for part in _BRACES.split(text):
        if part == "{{":
            unclosed.append([])
        elif part == "}}" and len(unclosed) > 1:
            inside = "".join(unclosed.pop())
            name = inside.partition(":")[0].lower().translate(_IGNORED)
            unclosed[-1].append(results.get(name, "{{" + inside + "}}"))
        else:
            unclosed[-1].append(part)
    return "{{".join(map("".join, unclosed))
