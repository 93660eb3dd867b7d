"""A note's front matter. Each property is read by itself, so a broken one spoils no other."""

import json
import re
import tomllib
from contextlib import suppress

from studio.formats.codec import FormatError
from studio.formats.terva import yaml_text

_BLOCK = re.compile(r"(?s)\s*+---[ \t]*\n(.*?)(?<=\n)(?:-{3,}|\.\.\.)[ \t]*(?:\n|\Z)")
_TOML = re.compile(r"(?s)\+\+\+\n(.*?)\n\+\+\+(?:\n|\Z)")  # as Hugo writes it
_PROPERTY = re.compile(r"""(?m)^ ?["']?([^\s#:"'>*|!\[-][^:\n"]{0,60}?)["']?[ \t]*:""")
_ITEM = re.compile(r"(?m)^\s*-(?:\s+|$)")
_NULLS = ("", "~", "null", "[]")


def split_properties(text: str) -> tuple[dict[str, str], str]:
    """Returns each property's YAML by its name, and the rest of the note."""
    if block := _TOML.match(text):
        with suppress(ValueError, RecursionError):
            return _as_yaml(tomllib.loads(block[1])), text[block.end() :]
    if not (block := _BLOCK.match(text)):
        return {}, text
    if block[1].lstrip().startswith("{"):  # as tools that publish a vault write it
        try:
            return _as_yaml(json.loads(block[1])), text[block.end() :]
        except (ValueError, RecursionError):
            return _as_yaml({"#": block[1]}), text[block.end() :]
    lead, *parts = _PROPERTY.split(block[1])
    is_prose = any(line.strip() and not line.startswith("#") for line in lead.split("\n"))
    if lead.strip() and (not parts or (is_prose and "\n\n" in block[1].strip())):
        return {}, text  # a passage between two rules
    properties = {"#": lead} if lead.strip() else {}
    for name, value in zip(parts[::2], parts[1::2], strict=True):
        properties[name] = f"{properties.get(name, '')}{value}"
    return properties, text[block.end() :]


def _as_yaml(named: dict[str, object]) -> dict[str, str]:
    return {name: f" {json.dumps(value, ensure_ascii=False, default=str)}\n" for name, value in named.items()}


def values_of(yaml: str, *, is_list: bool = False) -> list[str]:
    """With `is_list`, a bare text is split at its commas."""
    yaml = yaml.strip(" \t").rstrip()
    if block := re.match(r"[|>][+-]?\n", yaml):
        text = yaml[block.end() :]
        return _tidy(text.split(",") if is_list else [text])
    if re.search(r"['#\\]", yaml) or ('"' in yaml and "," in yaml):  # the parser is too slow for every value
        with suppress(FormatError):
            root = yaml_text.compose(f"value: {yaml}")
            if root and (node := root.value[0][1]).id != "mapping":
                items = node.value if node.id == "sequence" else [node]
                if all(each.id == "scalar" for each in items):
                    texts = [each.value for each in items if not yaml_text.is_null(each)]
                    is_bare = is_list and node.id == "scalar"
                    return _tidy(node.value.split(",") if is_bare else texts)
    yaml = yaml.strip()
    if _ITEM.match(yaml):
        return _tidy(_ITEM.split(yaml))
    if yaml.startswith("[") and not re.match(r"\[\[[^\[]", yaml):
        return _tidy(yaml[1:].removesuffix("]").split(","))
    return _tidy(re.split(r"[,\n]", yaml) if is_list else [yaml])


def _tidy(texts: list[str]) -> list[str]:
    stripped = (" ".join(text.split()).strip('"') for text in texts)
    return [text for text in stripped if text not in _NULLS]
