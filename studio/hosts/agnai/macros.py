"""The three macros that Agnai fills in, in lore and in messages."""

import re

NAMES = ("char", "name", "user")
MACRO = re.compile(r"\{\{(?:char|name|user)\}\}", re.IGNORECASE | re.ASCII)
_ONE_BY_ONE = [re.compile(rf"\{{\{{{name}\}}\}}", re.IGNORECASE | re.ASCII) for name in NAMES]


def expand_names(character: str, user: str, text: str) -> str:
    """The order matters only to a name that holds a macro itself."""
    if "{{" in text:
        for macro, name in zip(_ONE_BY_ONE, (character, character, user), strict=True):
            text = name.join(macro.split(text))
    return text
