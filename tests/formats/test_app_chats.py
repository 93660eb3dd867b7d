import json

import pytest

from studio.formats import registry
from studio.formats.chats.speakers import KnownNames, assign_speakers

SAID = ["Hello.", "A bell & <b>", "It rings."]
AGNAI = [
    {"_id": "aaaaaaaa", "characterId": "imported", "msg": SAID[0]},
    {"_id": "bbbbbbbb", "parent": "aaaaaaaa", "userId": "anon", "handle": "You", "msg": SAID[1]},
    {"_id": "cccccccc", "parent": "bbbbbbbb", "characterId": "imported", "msg": SAID[2]},
]
SHAREGPT = [{"from": who, "value": text} for who, text in zip(("gpt", "human", "gpt"), SAID, strict=True)]
PAIRS = [["<|BEGIN-VISIBLE-CHAT|>", SAID[0]], SAID[1:]]


def read(*lines):
    contents = registry.read_bytes("\n".join(map(json.dumps, lines)).encode(), "chat.json")
    return assign_speakers(contents, KnownNames("Rowan", characters=["Maren"]))


@pytest.mark.parametrize(
    "lines",
    [
        [{"greeting": SAID[0], "messages": AGNAI}],
        [{"greeting": "", "messages": [*AGNAI, {"userId": "anon", "ooc": True, "msg": "Later."}]}],
        [{"treeLeafId": "cccccccc-1", "messages": [*AGNAI, AGNAI[2] | {"_id": "dddddddd", "msg": "No."}]}],
        [{"treeLeafId": "cccccccc-1", "messages": [each | {"parent": "cccccccc"} for each in AGNAI]}],
        [{"system": "Be brief.", "conversations": SHAREGPT}],
        [[{"id": "a", "conversations": [{"from": "system", "value": "Be brief."}, *SHAREGPT]}] * 2],
        [{"conversations": SHAREGPT}] * 2,
        [SHAREGPT],
        SHAREGPT,
        [{"internal": PAIRS, "visible": [["", "x"], ["&amp;", "x"]], "metadata": {}}],
        [{"data": [*PAIRS, ["", ""]], "data_visible": []}],
    ],
)
def test_each_gives_the_same_chat(lines):
    transcripts = read(*lines).transcripts
    assert transcripts
    for transcript in transcripts:
        seen = [(each.name, each.is_user, each.text) for each in transcript.messages if not each.hidden]
        assert seen == [("Maren", False, SAID[0]), ("Rowan", True, SAID[1]), ("Maren", False, SAID[2])]


def test_an_agnai_chat_without_messages_has_its_greeting():
    assert [each.text for each in read({"greeting": "Hi", "messages": []}).transcripts[0].messages] == ["Hi"]


@pytest.mark.parametrize(
    "document",
    [
        {"greeting": "", "messages": [*AGNAI, 7]},
        {"conversations": [*SHAREGPT, 7]},
        {"internal": [*PAIRS, 7], "visible": []},
    ],
)
def test_an_item_that_is_no_message_is_reported(document):
    contents = read(document)
    assert len(contents.transcripts[0].messages) == 3 and "left out" in contents.notices[0].text
