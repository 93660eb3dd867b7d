"""Macros that the host would leave in the text as they are."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache

from studio.checks import rules
from studio.checks.problem import Fix, Problem
from studio.checks.reading import CheckedEntry
from studio.common.english import listed
from studio.lore import fields

# What SillyTavern 1.19 expands in an entry, and charprefix, charnegativeprefix and summary, which belong to
# extensions that come with it.
_SILLYTAVERNS = frozenset(
    """
    addglobalvar addvar allchatrange authorsnote banned char char_version charauthorsnote
    charcreatornotes chardepthprompt chardescription charfirstmessage charifnotgroup charinstruction
    charnegativeprefix charpersonality charprefix charprompt charscenario charversion
    chatseparator chatstart comment creatornotes currentswipeid date datetimeformat decglobalvar
    decvar defaultauthorsnote defaultsystemprompt deleteglobalvar deletevar description else
    exampleseparator firstdisplayedmessageid firstincludedmessageid flushglobalvar flushvar
    getglobalvar getglobalvarindex getglobalvarkey getvar getvarindex getvarkey globalvarexists
    greeting group groupnotmuted hasextension hasglobalvar hasvar idle_duration idleduration if
    incglobalvar incvar input ismobile isodate isotime lastcharmessage lastgenerationtype
    lastmessage lastmessageid lastswipeid lastusermessage maxcontext maxcontexttokens maxprompt
    maxprompttokens maxresponse maxresponsetokens mesexamples mesexamplesraw model newline noop
    notchar outlet persona personality pick random reasoningprefix reasoningseparator
    reasoningsuffix reverse roll scenario setglobalvar setglobalvarindex setglobalvarkey setvar
    setvarindex setvarkey space summary systemprompt time timediff trim user varexists version
    weekday
    """.split()  # noqa: SIM905
)
_FAMILIES = ("instruct", "time_utc")
_NAMES = ("char", "user")
_BRACES = re.compile(r"(?P<opening>\{\{(?!\{)[\s!?~#>]*+(?P<name>//|[^\W\d][\w-]*)?)|\}\}")
# With a brace too few. Inside another macro, the braces that follow may be that one's.
_MISTYPED = re.compile(r"(?<![{\\])\{(char|user)\}\}?(?!\})|\{\{(char|user)\}(?!\})", re.IGNORECASE)


def unknown_macros(item: CheckedEntry) -> Iterator[Problem]:
    get = item.entry.get
    written = "\n".join((get(fields.CONTENT), *get(fields.KEYS), *get(fields.SECONDARY_KEYS)))
    if "{" not in written:
        return
    book = item.book
    is_lore_file = book.is_terva and not book.is_in_card
    names = dict.fromkeys(_macro_names(written, has_comments=not book.is_terva))
    unknown = [name for name in names if is_lore_file or not _is_known(name.lower(), book.is_terva)]
    mistyped = [] if is_lore_file else [match[0] for match in _MISTYPED.finditer(written)]
    spelled = list(dict.fromkeys([*("{{" + name[:40] + "}}" for name in unknown), *mistyped]))
    if not spelled:
        return
    them = "it stays" if len(spelled) == 1 else "they stay"
    if is_lore_file:
        message = f"terva expands no macros in lore files, so the model reads {listed(spelled)} as written."
    else:
        message = f"{book.host} does not know {listed(spelled)}, so {them} in the prompt as written."
        if unknown and not book.is_terva and (meant := _nearest(unknown[0].lower())):
            message += f" Did you mean {{{{{meant}}}}}?"
    fix = _mend_braces(item) if mistyped and not unknown else None
    yield item.problem(
        rules.UNKNOWN_MACRO, message, fix, cause="file" if is_lore_file else spelled[0].lower()
    )


def _macro_names(text: str, *, has_comments: bool) -> list[str]:
    """Of those that are closed, also inside and around one another. What a comment holds is left out."""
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


def _is_known(name: str, is_terva: bool) -> bool:
    return name in _NAMES if is_terva else name in _SILLYTAVERNS or name.startswith(_FAMILIES)


@lru_cache(maxsize=1000)
def _nearest(name: str) -> str:
    return "".join(get_close_matches(name, _NAMES, 1, 0.6) or get_close_matches(name, _SILLYTAVERNS, 1, 0.85))


def _mend_braces(item: CheckedEntry) -> Fix:
    def mended(text: str) -> str:
        return _MISTYPED.sub(lambda match: "{{" + (match[1] or match[2]) + "}}", text)

    get = item.entry.get
    lists = [(each, list(map(mended, get(each)))) for each in (fields.KEYS, fields.SECONDARY_KEYS)]
    changed = [(each, keys) for each, keys in lists if keys != get(each)]
    return item.fix("Double the braces", (fields.CONTENT, mended(get(fields.CONTENT))), *changed)
