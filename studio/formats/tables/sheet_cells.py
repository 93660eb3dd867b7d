"""An entry's fields as a spreadsheet's columns: their headers, and their values in and out."""

import json
import re
from contextlib import suppress
from functools import cache
from typing import Any

from studio.formats.books.cleaning import as_texts, clean
from studio.formats.tables.cell_values import means_nothing, number_text, plain_name, readings_of, truth_in
from studio.formats.tables.table import Cell
from studio.lore import fields
from studio.lore.field import Field, Kind

_SYNONYMS: dict[Field[Any], str] = {
    fields.TITLE: "name, entry name, entry title, memo, title/memo, topic, term, subject, heading, label, "
    "titel, titre, título, titolo, nom, nombre, nome, название, 标题, 名称, タイトル, 名前, 제목",
    fields.CONTENT: "contents, entry text, lore, lore text, body, description, definition, entry, details, "
    "value, info, summary, inhalt, beschreibung, contenu, texte, contenido, texto, descripción, conteúdo, "
    "testo, текст, описание, содержание, 内容, 本文, 내용",
    fields.KEYS: "keywords, keyword, primary keys, primary keywords, activation keys, trigger words, "
    "trigger keys, triggers, trigger, aliases, schlüssel, schlüsselwörter, stichwörter, mots-clés, clés, "
    "palabras clave, claves, palavras-chave, ключи, ключевые слова, 关键词, 关键字, キーワード, キー, 키워드",
    fields.SECONDARY_KEYS: "secondary key, secondary keywords, secondary, optional filter",
    fields.CONSTANT: "always, always active",
    fields.DISABLED: "disable",
    fields.ORDER: "priority, reihenfolge, ordre, orden",
    fields.PROBABILITY: "trigger %",
    fields.POSITION: "placement, insertion position",
    fields.GROUP: "inclusion groups",
}
# A label that the form's section explains would be misread alone: many sheets have a “Scenario” of their own.
_HEADERS: dict[Field[Any], str] = {
    fields.GROUP: "Inclusion group",
    fields.CHARACTER_FILTER: "Character filter",
    fields.CONSTANT: "Always on",  # as saved sheets have it
    fields.USE_PROBABILITY: "Roll for the chance",  # as saved sheets have it
}
_PREFIXES = {fields.GROUPS: "Group", fields.SOURCES: "Also scan"}
_SEPARATORS = ",;|\r\n\t，、；"
_KEY = re.compile(
    rf'[\s{_SEPARATORS}]*+(?:"(?P<quoted>(?:[^"]++|"")*+)" *+|(?P<plain>/(?:\\.|[^/\\\n])++/[gimsuy]*+ *+'
    rf"|[^{_SEPARATORS}]*+))(?P<end>[{_SEPARATORS}]|\Z)"
)
_NOT_SET = "Not set"
_EXCEPT = "Except:"


def header_of(field: Field[Any]) -> str:
    if prefix := _PREFIXES.get(field.section):
        return _HEADERS.get(field, f"{prefix} {field.label.lower()}")
    return _HEADERS.get(field, field.label)


def headers_for(field: Field[Any]) -> list[str]:
    """Lists our header, then the files' spellings, then what people call the field."""
    spelled = [field.name, field.world_info, (field.card or "").rpartition(".")[2]]
    if field is fields.DISABLED:
        spelled.pop()  # a card's “enabled” is the opposite
    if field is fields.TITLE:
        spelled.insert(1, "name")  # beside a name, a comment is a remark
    return [header_of(field), *spelled, *_SYNONYMS.get(field, "").split(", ")]


def cell_for(field: Field[Any], value: Any) -> str | float:
    if value is None:
        return "" if field.default is None else _NOT_SET
    if field.kind in (Kind.KEYS, Kind.CHOICES):
        return _joined(value)
    if field.kind is Kind.CHOICE:
        return str(dict(field.choices).get(value, value)).partition(":")[0]
    if field.kind is Kind.CHARACTER_FILTER:
        return f"{_EXCEPT * bool(value.get('isExclude'))} {_joined(value.get('names') or [])}".strip()
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) and number_text(value) != str(value):
        return number_text(value)
    return value  # type: ignore[no-any-return]


def value_in(field: Field[Any], cell: Cell) -> Any:
    """An empty cell gives what a new entry has."""
    match field.kind:
        case Kind.LINE | Kind.TEXT:
            return cell.text
        case Kind.KEYS:
            return keys_in(cell.text)
        case Kind.SWITCH | Kind.OVERRIDE:
            value: Any = cell.truth()
        case _ if means_nothing(cell.text):
            value = None
        case _ if cell.text.casefold() == _NOT_SET.casefold():
            return field.missing
        case Kind.CHOICE:
            value = _choice(field, cell, cell.text)
        case Kind.CHOICES:
            value = [_choice(field, cell, name) for name in keys_in(cell.text)]
        case Kind.CHARACTER_FILTER:
            names = cell.text.removeprefix(_EXCEPT)
            value = {"isExclude": names != cell.text, "names": keys_in(names), "tags": []}
        case _:
            value = _amount(field, cell)
    return field.default if value is None else value


def keys_in(text: str) -> list[str]:
    """Splits keys at commas, semicolons and bars, except inside quotes or a /regex/."""
    if re.match(r"""\[\s*["'\]]""", text):  # a list as a program prints it
        with suppress(ValueError, RecursionError):
            listed = json.loads(text if '"' in text else text.replace("'", '"'))
            return as_texts(listed)
    return [
        found["plain"].replace("\xa0", " ").strip()
        if found["quoted"] is None
        else found["quoted"].replace('""', '"')
        for found in _KEY.finditer(text)
        if found["quoted"] is not None or found["plain"]
    ]


def choice_named(field: Field[Any], text: str) -> int | str | None:
    if len(numbers := set(readings_of(text).values())) == 1:
        return next((value for value, _ in field.choices if value in numbers), None)
    if (named := _choice_names(field).get(plain_name(text))) is not None or field.kind is Kind.CHOICES:
        return named
    cleaned = clean(field, text)
    return None if cleaned.is_default else int(cleaned.value)


@cache
def _choice_names(field: Field[Any]) -> dict[str, int | str]:
    names = {}
    for value, label in field.choices:
        for name in (label, label.partition(":")[0], label.replace(" the ", " ")):
            names[plain_name(name)] = value
    return names


def _choice(field: Field[Any], cell: Cell, text: str) -> int | str:
    if (value := choice_named(field, text)) is None:
        allowed = "; ".join(label.partition(":")[0] for _, label in field.choices)
        raise cell.fault("is not one of its choices", f"Rename the column, or write one of: {allowed}")
    return value


def _amount(field: Field[Any], cell: Cell) -> float | None:
    truth = None if readings_of(cell.text) else truth_in(cell.text)
    if truth is not None and field.kind is Kind.LEVEL:
        return truth
    return None if truth is False and field.default is None else cell.number()


def _joined(keys: list[str]) -> str:
    text = ", ".join(key if keys_in(key) == [key] else _quoted(key) for key in keys)
    return text if keys_in(text) == keys else ", ".join(map(_quoted, keys))


def _quoted(key: str) -> str:
    return '"' + key.replace('"', '""') + '"'
