"""Macros that the host would leave in the text as they are."""

import re
from collections.abc import Iterator

from studio.checks.problem import Problem, Rule, Scope, Severity, check
from studio.checks.reading import CheckedEntry
from studio.common.english import listed
from studio.engine.loaded_lore import Feature
from studio.lore import fields

UNKNOWN_MACRO = Rule("unknown-macro", Severity.WARNING, "Unknown macro")

_BRACES = re.compile(r"(?P<opening>\{\{(?!\{)[\s!?~#>]*+(?P<name>//|[^\W\d][\w-]*)?)|\}\}")
# With a brace too few. Inside another macro, the braces that follow may be that one's.
_MISTYPED = re.compile(r"(?<![{\\])\{(char|user)\}\}?(?!\})|\{\{(char|user)\}(?!\})", re.IGNORECASE)


@check(Scope.ENTRY)
def unknown_macros(item: CheckedEntry) -> Iterator[Problem]:
    get = item.entry.get
    written = "\n".join((get(fields.CONTENT), *get(fields.KEYS), *get(fields.SECONDARY_KEYS)))
    if "{" not in written:
        return
    host, expands = item.book.host, item.has(Feature.MACROS)
    names = dict.fromkeys(_macro_names(written, has_comments=host.knows_macro("//")))
    unknown = [name for name in names if not (expands and host.knows_macro(name.lower()))]
    mistyped = [match[0] for match in _MISTYPED.finditer(written)] if expands else []
    spelled = list(dict.fromkeys([*("{{" + name[:40] + "}}" for name in unknown), *mistyped]))
    if not spelled:
        return
    if not expands:
        message = (
            f"{host.label} expands no macros in lore files, so the model reads {listed(spelled)} as written."
        )
        yield item.problem(UNKNOWN_MACRO, message, cause="file")
        return
    them = "it stays" if len(spelled) == 1 else "they stay"
    message = f"{host.label} does not know {listed(spelled)}, so {them} in the prompt as written."
    if unknown and (meant := host.nearest_macro(unknown[0].lower())):
        message += f" Did you mean {{{{{meant}}}}}?"
    content = (fields.CONTENT, _doubled(get(fields.CONTENT)))
    fix = None if unknown else item.fix_keys("Double the braces", lambda key: [_doubled(key)], content)
    yield item.problem(UNKNOWN_MACRO, message, fix, cause=spelled[0].lower())


def _macro_names(text: str, *, has_comments: bool) -> list[str]:
    """Returns the names of the closed macros, nested ones too. What a comment holds is left out."""
    found: list[tuple[int, str]] = []
    unclosed: list[tuple[re.Match[str], int]] = []  # each with how many were found before it
    for braces in _BRACES.finditer(text):
        if braces["opening"]:
            unclosed.append((braces, len(found)))
        elif unclosed:
            opening, before = unclosed.pop()
            if opening["name"] == "//" and has_comments:
                del found[before:]
            elif opening["name"] not in (None, "//"):
                found.append((opening.start(), opening["name"]))
    return [name for _, name in sorted(found)]


def _doubled(text: str) -> str:
    return _MISTYPED.sub(lambda match: "{{" + (match[1] or match[2]) + "}}", text)
