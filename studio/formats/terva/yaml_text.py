"""YAML as terva's library types it. Scalars stay text until a field asks for something else."""

import base64
import json
import re
from collections.abc import Callable
from typing import Any, Protocol

from studio.formats.codec import FormatError
from studio.formats.io.files import MAX_NESTING
from studio.formats.terva.golang import LARGEST_INT, valid

_LONGEST = 2_000_000  # characters, with aliases written out
_NULLS = ("", "~", "null", "Null", "NULL")
_TRUTHS = {"true": True, "false": False}
_OLD_TRUTHS = {"y": True, "yes": True, "on": True, "n": False, "no": False, "off": False}
_INTEGER = re.compile(r"[-+]?(0[xX][0-9a-fA-F]{1,30}|0[oO][0-7]{1,30}|0[bB][01]{1,70}|[1-9][0-9]{0,30})")
_OCTAL = re.compile(r"[-+]?0[0-7]{0,30}")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_NEEDS_NO_QUOTES = re.compile(r"[^\W\d_]([\w .'’-]*\w)?")
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_INDENT_OR_TAB = re.compile(r"(?m)^(\s+)|\t")
_CORE_TAGS = "tag:yaml.org,2002:"
_FITS_TAG: dict[str, Callable[[str], object]] = {
    "null": lambda text: text in _NULLS,
    "bool": lambda text: text in ("true", "True", "TRUE", "false", "False", "FALSE"),
    "int": lambda text: _INTEGER.fullmatch(digits := text.replace("_", "")) or _OCTAL.fullmatch(digits),
    "float": lambda text: int_in(text) is not None,
}


class BeyondLimit(FormatError):
    """No slip of the pen makes such a file, so its whole folder is refused."""


class Node(Protocol):
    """What is used of ruamel.yaml's nodes, whose module is loaded only when there is YAML to read."""

    id: str  # "scalar", "sequence" or "mapping"
    value: Any
    style: str | None
    ctag: Any
    start_mark: Any


def compose(text: str) -> Node | None:
    """The first document's tree. An alias is the node that it names, so nothing is multiplied yet."""
    if len(text) > _LONGEST:
        raise BeyondLimit(f"the frontmatter is longer than the limit of {_LONGEST:,} characters")
    try:
        root = _compose(text)
    except FormatError:
        if "\t" not in text:
            raise
        root = _compose(_INDENT_OR_TAB.sub(lambda found: found[1] or " ", text))  # Go allows these tabs
    _check_size(root)
    return root


def text_of(node: Node) -> str | None:
    """None for a list or a map, and for a scalar that is not what its tag says."""
    if node.id != "scalar":
        return None
    text: str = node.value
    if _tag(node) == "binary":
        try:
            return base64.b64decode(re.sub("[\r\n]", "", text), validate=True).decode(errors="replace")
        except ValueError:
            return None
    fits = _FITS_TAG.get(_tag(node))
    return text if fits is None or fits(text) else None


def is_null(node: Node) -> bool:
    return _tag(node) in ("", "null") and node.value in _NULLS


def bool_of(node: Node) -> bool | None:
    text = text_of(node) or ""
    if text not in (text.lower(), text.upper(), text.capitalize()):
        return None
    return (_TRUTHS | _OLD_TRUTHS if _tag(node) in ("", "bool") else _OLD_TRUTHS).get(text.lower())


def int_of(node: Node) -> int | None:
    return int_in(text_of(node) or "") if _tag(node) in ("", "int", "float") else None


def int_in(text: str) -> int | None:
    digits = text if text.startswith("_") else text.replace("_", "")
    number: float
    if _INTEGER.fullmatch(digits):
        number = int(digits, 0)
    elif _OCTAL.fullmatch(digits):
        number = int(digits, 8)
    elif _FLOAT.fullmatch(digits):
        number = float(digits)
    else:
        return None
    return int(number) if abs(number) <= LARGEST_INT else None


def json_of(node: Node) -> Any:
    if node.id == "sequence":
        return [json_of(item) for item in node.value]
    if node.id == "mapping":
        return {text_of(key) or "": json_of(value) for key, value in node.value}
    if is_null(node):
        return None
    try:
        return json.loads(node.value) if _tag(node) in ("", *_FITS_TAG) else node.value
    except ValueError:
        return node.value


def spell(value: Any) -> str:
    """On one line. JSON is YAML too; quotes are left off only where no reader could see anything but text."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(spell, value))}]"
    is_word = isinstance(value, str) and _NEEDS_NO_QUOTES.fullmatch(value)
    if is_word and value.lower() not in (*_TRUTHS, *_OLD_TRUTHS, "null", "nan", "inf", "infinity"):
        return str(value)
    text = valid(json.dumps(value, ensure_ascii=False))
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _tag(node: Node) -> str:
    """Such as “int” for `!!int`. Empty for a scalar whose spelling alone decides its type."""
    if node.id != "scalar":
        return node.id
    if node.ctag.handle is None and not node.style:
        return ""  # the tag is the YAML library's guess, by other rules than terva's
    return "str" if node.ctag.handle == "!" else str(node.ctag.suffix).removeprefix(_CORE_TAGS)


def _compose(text: str) -> Node | None:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    yaml = YAML(typ="base", pure=True)
    yaml.composer.warn_double_anchors = False
    try:
        return next(iter(yaml.compose_all(text)), None)
    except RecursionError:
        raise BeyondLimit("the frontmatter is nested too deeply") from None
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or getattr(error, "reason", None) or "it cannot be read"
        if mark:
            raise FormatError(f"the frontmatter is not YAML at its line {mark.line + 1} ({cause})") from None
        raise FormatError(f"the frontmatter is not YAML ({cause})") from None


def _check_size(root: Node | None) -> None:
    pending, size = [(root, 0)] if root else [], 0
    while pending:
        node, depth = pending.pop()
        size += len(node.value) + 1 if node.id == "scalar" else 10 * len(node.value)
        if size > 2 * _LONGEST or depth > MAX_NESTING:
            raise BeyondLimit("the frontmatter is nested too deeply, or its aliases multiply it")
        if node.id != "scalar":
            inside = node.value if node.id == "sequence" else (each for pair in node.value for each in pair)
            pending += ((each, depth + 1) for each in inside)
