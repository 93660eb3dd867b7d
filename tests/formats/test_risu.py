"""RisuAI's decorators as our fields, and its chats."""

import html
import json

import pytest

from studio.common.errors import StudioError
from studio.formats import registry
from studio.formats.chats.speakers import KnownNames, assign_speakers
from studio.lore import fields
from tests.formats.making import (
    card,
    card_entry,
    edited,
    export_of,
    opened,
    read,
    said,
    world,
    world_entry,
    written,
)


def lorebook_file(content, **more):
    row = {
        "key": "weir",
        "secondkey": "",
        "insertorder": 1,
        "comment": "",
        "content": content,
        "bookVersion": 2,
    }
    return {"type": "risu", "ver": 1, "data": [row | more]}


def exported_text(**rules):
    return written(read(world(world_entry(content="Text", **rules))), "risu")["data"][0]["content"]


TRANSLATIONS = [
    ("@@depth 0\n@@role user\n", {"position": 4, "depth": 0, "role": 1}),
    ("@@depth 2\n@@role user\n@@reverse_depth 2\n", {"position": 4, "depth": 2, "role": 1}),
    ("@@position after_desc\n", {"position": 1}),
    (
        "@@additional_keys a\n@@additional_keys b\n",
        {"selectiveLogic": 3, "keysecondary": ["a", "b"], "selective": True},
    ),
    ("@@exclude_keys a\n", {"selectiveLogic": 2, "keysecondary": ["a"], "selective": True}),
    ("@@exclude_keys_all a,b\n", {"selectiveLogic": 1, "keysecondary": ["a", "b"], "selective": True}),
    ("@@activate_only_after 3\n@@probability 0\n", {"delay": 3, "probability": 0, "useProbability": True}),
    ("@@scan_depth 2\n@@match_full_word\n", {"scanDepth": 2, "matchWholeWords": True}),
    ("@@unrecursive\n@@no_recursive_search\n", {"preventRecursion": True, "excludeRecursion": True}),
]


@pytest.mark.parametrize(("lines", "rules"), TRANSLATIONS)
def test_decorators_and_fields_become_each_other(lines, rules):
    entry = written(read(lorebook_file(f"{lines}Text")), "world-info")["entries"]["0"]
    assert {key: entry[key] for key in (*rules, "content")} == rules | {"content": "Text"}
    assert exported_text(**rules) == f"{lines}Text"


@pytest.mark.parametrize(
    ("lines", "left"),
    [
        ("@@priority 3\n@@end\n@@is_greeting 1\n", "@@priority 3\n@@is_greeting 1\n"),
        ("@@exclude_keys a\n@@additional_keys b\n",) * 2,
        ("@@unknown\n@@@depth 0\n",) * 2,
        ("@@role user\n@@probability 5\n@@probability 9\n",) * 2,
        (" @@position  scenario \r\n@@probability 100\r\n", ""),
    ],
)
def test_what_no_field_can_say_stays_in_the_text_and_the_file_goes_back_unchanged(lines, left):
    contents = read(file := lorebook_file(f"{lines}Text"))
    assert contents.lorebooks[0].entries[0].get(fields.CONTENT) == f"{left}Text"
    assert written(contents) == file


def test_a_depth_from_the_oldest_message_is_named_and_stays_until_it_is_changed():
    contents = read(lorebook_file("@@role user\n@@depth 3\nSecret"))
    assert "from the oldest message" in said(contents)

    def text_after(**values):
        return written(contents, lorebook=edited(contents.lorebooks[0], content="New", **values))["data"][0][
            "content"
        ]

    assert text_after() == "@@role user\n@@depth 3\nNew"
    assert text_after(delay=2) == "@@depth 3\n@@role user\n@@activate_only_after 2\nNew"
    assert text_after(depth=1) == "@@depth 1\n@@role user\n@@reverse_depth 1\nNew"
    assert "Secret" not in json.dumps(
        written(contents, "world-info", lorebook=edited(contents.lorebooks[0], content="New"))
    )


@pytest.mark.parametrize(("percent", "version", "chance"), [(40, 1, 40), (40, 2, 100), (0, 1, 100)])
def test_an_activation_percent_counts_only_where_risuai_acts_on_it(percent, version, chance):
    contents = read(lorebook_file("Text", activationPercent=percent, bookVersion=version))
    assert contents.lorebooks[0].entries[0].get(fields.PROBABILITY) == chance
    changed = written(contents, lorebook=edited(contents.lorebooks[0], probability=25))
    assert changed["data"][0]["content"] == "@@probability 25\nText"
    assert read(changed).lorebooks[0].entries[0].get(fields.PROBABILITY) == 25


@pytest.mark.parametrize("to", ["risu", "charx"])
def test_the_notices_name_only_what_risuai_lacks(to):
    def notices(**rules):
        result = registry.render(to, export_of(read(world(world_entry(**rules)))))
        return [each.text for each in result.notices if each.text.startswith("RisuAI")]

    assert not notices(
        position=4,
        delay=2,
        scanDepth=1,
        preventRecursion=True,
        keysecondary=["a"],
        selectiveLogic=2,
        selective=True,
    )
    assert notices(key=["/mill/i"]) == [
        "RisuAI misreads regex keys, so that they hardly ever match: 1 entry."
    ]


def test_only_a_charx_gets_the_lines_that_a_card_lacks_and_an_import_takes_them_out():
    contents = read(card(card_entry(extensions={"prevent_recursion": True}), version=3))
    assert "@@" not in json.dumps(written(contents, "card-v2"))
    archive = registry.render("charx", export_of(contents)).data
    assert opened(archive)[0]["data"]["character_book"]["entries"][0]["content"] == "@@unrecursive\nSalt."
    assert read(archive).lorebooks[0].entries[0].get(fields.CONTENT) == "Salt."
    assert opened(registry.render("charx", export_of(read(archive))).data) == opened(archive)


CHAT = {
    "name": "One",
    "localLore": [],
    "message": [{"role": "user", "data": "A <bell>?"}, {"role": "char", "data": "Yes.\n\n--so be it,\nAye."}],
}


@pytest.mark.parametrize(
    ("ending", "text"),
    [
        (".json", json.dumps({"type": "risuChat", "ver": 2, "data": CHAT})),
        (".json", json.dumps({"type": "risuAllChats", "ver": 2, "data": [CHAT, CHAT]})),
        (".json", json.dumps(CHAT)),
        (
            ".html",
            f'<html><body><div class="idat">{html.escape(json.dumps(CHAT))}</div></body></html>',
        ),
        (
            ".txt",
            "--Maren\r\nHi.\r\n\r\n--User\r\nA <bell>?\r\n\r\n--Maren\r\nYes.\r\n\r\n--so be it,\r\nAye.",
        ),
    ],
)
def test_each_kind_of_chat_export_opens(ending, text):
    contents = registry.read_bytes(text.encode(), f"Maren_2026-01-12T101500000Z_chat{ending}")
    messages = assign_speakers(contents, KnownNames()).transcripts[-1].messages
    assert [(each.name, each.is_user, each.text) for each in messages[-2:]] == [
        ("User", True, "A <bell>?"),
        ("Maren", False, "Yes.\n\n--so be it,\nAye."),
    ]


def test_an_export_without_a_chat_is_refused():
    with pytest.raises(StudioError, match="holds no chat"):
        read({"type": "risuChat", "data": None})


def decorated_card(content, **more):
    return card(card_entry(content=content, secondary_keys=[], extensions={}) | more)


def first_entry(document):
    return document["data"]["character_book"]["entries"][0]


@pytest.mark.parametrize(("lines", "rules"), TRANSLATIONS)
def test_a_cards_decorators_are_fields_in_world_info_and_the_card_goes_back_unchanged(lines, rules):
    document = decorated_card(f"{lines}Text")
    contents = read(document)
    entry = written(contents, "world-info")["entries"]["0"]
    assert entry == entry | rules | {"content": "Text"}
    assert written(contents, contents.format) == document


def test_another_kind_of_card_gets_the_fields_and_keeps_the_lines_that_risuai_needs():
    contents = read(decorated_card("@@probability 30\n@@end\n@@scan_depth 2\n@@activate\nText"))
    entry = first_entry(written(contents, "card-v2" if contents.format == "card-v3" else "card-v3"))
    assert entry["content"] == "@@scan_depth 2\n@@activate\nText"
    rules = {"probability": 30, "useProbability": True, "position": 4, "depth": 0, "scan_depth": 2}
    assert entry["extensions"] == entry["extensions"] | rules
    assert first_entry(written(contents, "agnai-card"))["content"] == "@@activate\nText"


def test_a_decorator_does_not_replace_a_field_that_risuai_follows_as_well():
    contents = read(decorated_card("@@exclude_keys a\nText", selective=True, secondary_keys=["b"]))
    entry = written(contents, "world-info")["entries"]["0"]
    assert (entry["content"], entry["keysecondary"]) == ("@@exclude_keys a\nText", ["b"])


def test_a_bare_list_goes_out_as_a_file_that_risuai_imports():
    whole = lorebook_file("Text")
    assert "does not import" in said(read(whole["data"]))
    assert written(read(whole["data"]), "risu") == whole
