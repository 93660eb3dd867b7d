"""Macros that the host would leave in the text as they are."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from studio.checks.problem import Fix, Problem, Rule, Scope, Severity, check
from studio.checks.reading import CheckedEntry
from studio.common.english import listed
from studio.lore import fields
from studio.lore.features import Feature

UNKNOWN_MACRO = Rule("unknown-macro", Severity.WARNING, "Unknown macro")

_DEEPEST = 10
_BRACES = re.compile(r"(?P<opening>\{\{(?!\{)[\s!?~#>]*+(?P<name>//|[^\W\d][\w-]*)?)|\}\}")
# With a brace too few. Inside another macro, the braces that follow may be that one's.
_MISTYPED = re.compile(r"(?<![{\\])\{(char|user)\}\}?(?!\})|\{\{(char|user)\}(?!\})", re.IGNORECASE)


class _Macro(NamedTuple):
    start: int
    end: int
    name: str


@check(Scope.ENTRY)
def unknown_macros(item: CheckedEntry) -> Iterator[Problem]:
    get = item.entry.get
    written = "\n".join((get(fields.CONTENT), *get(fields.KEYS), *get(fields.SECONDARY_KEYS)))
    if "{" not in written:
        return
    host, expands = item.book.host, item.has(Feature.MACROS)
    names = dict.fromkeys(each.name for each in _macros(written, has_comments=host.knows_macro("//")))
    unknown = [name for name in names if not (expands and host.knows_macro(name.lower()))]
    mistyped = [match[0] for match in _MISTYPED.finditer(written)] if expands else []
    spelled = list(dict.fromkeys([*("{{" + name[:40] + "}}" for name in unknown), *mistyped]))
    if not spelled:
        return
    removals = [
        _rewrite(item, "Remove the macro", unknown, lambda _text, _name: "") if unknown else None,
        _rewrite(item, "Remove the braces", unknown, lambda text, _: text[2:-2].strip()) if unknown else None,
    ]
    if not expands:
        message = (
            f"{host.label} expands no macros in lore files, so the model reads {listed(spelled)} as written."
        )
        yield item.problem(UNKNOWN_MACRO, message, reversed(removals), cause="file")
        return
    message = (
        f"{host.label} does not know {listed(spelled)}, so it stays in the prompt as written."
        if len(spelled) == 1
        else f"{host.label} does not know {listed(spelled)}, so they stay in the prompt as written."
    )
    meant = {name: host.nearest_macro(name.lower()) for name in unknown}
    label = "Double the braces"
    if unknown and meant[unknown[0]]:
        message += f" Did you mean {{{{{meant[unknown[0]]}}}}}?"
        label = f"Change it to {{{{{meant[unknown[0]]}}}}}"
    mended = None
    if all(meant.values()):
        mended = _rewrite(item, label, unknown, lambda text, name: text.replace(name, meant[name], 1))
    yield item.problem(UNKNOWN_MACRO, message, [mended, *removals], cause=spelled[0].lower())


def _rewrite(
    item: CheckedEntry, label: str, unknown: list[str], new: Callable[[str, str], str]
) -> Fix | None:
    """`new` gets the text and the name of each unknown macro. Missing braces are added as well."""
    has_comments = item.book.host.knows_macro("//")

    def rewritten(text: str) -> str:
        """Goes through the text once for each level of nesting, the innermost macros first."""
        for _ in range(_DEEPEST):
            found = [each for each in _macros(text, has_comments=has_comments) if each.name in unknown]
            pieces, rest = [], len(text)
            for start, end, name in reversed(found):
                if end <= rest:
                    pieces += [text[end:rest], new(text[start:end], name)]
                    rest = start
            text = text[:rest] + "".join(reversed(pieces))
            if not found:
                break
        return _doubled(text) if item.has(Feature.MACROS) else text

    content = fields.CONTENT, rewritten(item.entry.get(fields.CONTENT))
    return item.fix_keys(
        label, lambda key: [each for each in [rewritten(key)] if each], content, safe=not unknown
    )


def _macros(text: str, *, has_comments: bool) -> list[_Macro]:
    """Returns the closed macros, nested ones too. What a comment holds is left out."""
    found: list[_Macro] = []
    unclosed: list[tuple[re.Match[str], int]] = []  # each with how many were found before it
    for braces in _BRACES.finditer(text):
        if braces["opening"]:
            unclosed.append((braces, len(found)))
        elif unclosed:
            opening, before = unclosed.pop()
            if opening["name"] == "//" and has_comments:
                del found[before:]
            elif opening["name"] not in (None, "//"):
                found.append(_Macro(opening.start(), braces.end(), opening["name"]))
    return sorted(found)


def _doubled(text: str) -> str:
    return _MISTYPED.sub(lambda match: "{{" + (match[1] or match[2]) + "}}", text)
