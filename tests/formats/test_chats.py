import json

import pytest

from studio.common.errors import StudioError
from studio.formats.chats.pasted_chat import parse_pasted_chat
from tests.formats.making import read, said

HEADER = {"user_name": "Rue", "character_name": "Ada", "chat_metadata": {"world_info": "Mill"}}
HELLO = {
    "name": "Ada",
    "is_user": False,
    "mes": "Hello\u2028there",
    "swipes": ["Other"],
    "send_date": "April 4",
}
ANSWER = {"name": "Rue", "is_user": True, "is_system": True, "mes": "Ça va, 塔", "send_date": 1712222222000}


def lines(*items):
    return "\r\n".join(json.dumps(item, ensure_ascii=False) for item in items).encode()


def transcript(*items):
    return read(lines(*items), "First night.jsonl").transcripts[0]


def test_a_chat_with_a_header():
    found = transcript(HEADER, HELLO, ANSWER)
    chat = found.chat
    assert (chat.name, chat.user_name, chat.character_name) == ("First night", "Rue", "Ada")
    assert (chat.linked_book_name, chat.is_group, chat.carried) == ("Mill", False, HEADER)
    assert [(m.chat_id, m.place, m.text, m.is_user, m.hidden, m.carried) for m in found.messages] == [
        (chat.id, 0, HELLO["mes"], False, False, HELLO),
        (chat.id, 1, ANSWER["mes"], True, True, ANSWER),
    ]


@pytest.mark.parametrize(
    "header", [[], [{"user_name": "unused", "character_name": "unused", "chat_metadata": {}}]]
)
def test_names_come_from_the_messages_where_the_header_has_none(header):
    narration = {"name": "System", "mes": "Rain.", "extra": {"type": "narrator"}}
    chat = transcript(*header, narration, HELLO, ANSWER).chat
    assert (chat.user_name, chat.character_name, chat.is_group) == ("Rue", "Ada", False)


def test_several_characters_make_a_group():
    assert transcript(HELLO, ANSWER, HELLO | {"name": "Bea"}).chat.is_group


def test_a_chat_of_one_line():
    assert transcript(HEADER).messages == ()
    assert len(transcript(HELLO).messages) == 1


def test_a_last_line_cut_off_even_inside_a_letter_is_left_out():
    whole = lines(HEADER, HELLO, ANSWER)
    contents = read(whole[: whole.index("塔".encode()) + 1])
    assert [message.text for message in contents.transcripts[0].messages] == [HELLO["mes"]]
    assert "last line (3)" in said(contents)


def test_blank_lines_and_comments_are_passed_over():
    data = b"# saved by hand\n" + lines(HEADER) + b"\n \n// later\n" + lines(HELLO) + b"\n"
    assert len(read(data).transcripts[0].messages) == 1


def test_a_broken_line_in_the_middle_is_named():
    with pytest.raises(StudioError, match="line 2, column"):
        read(lines(HEADER) + b'\n{"mes": oops}\n' + lines(HELLO))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Rue: Hi\r\nAda: Hello\nthere\n\nfriend",
            [("Rue", True, "Hi"), ("Ada", False, "Hello\nthere\n\nfriend")],
        ),
        (
            "Ada: Come.\nNote: bring salt\n12:30 is late\nShe said this: no\nhttps://x.test\nRue: Yes",
            [
                ("Ada", False, "Come.\nNote: bring salt\n12:30 is late\nShe said this: no\nhttps://x.test"),
                ("Rue", True, "Yes"),
            ],
        ),
        (
            "Rue: Hi\n\nAda: A sign.\nDanger: keep out\n\nBea: Oh",
            [("Rue", True, "Hi"), ("Ada", False, "A sign.\nDanger: keep out"), ("Bea", False, "Oh")],
        ),
        ("Tom: Hi\nOld Meg: Yes?", [("Tom", True, "Hi"), ("Old Meg", False, "Yes?")]),
        ("**You:** Hi\n[12:30] {{char}}: Yes?", [("Rue", True, "Hi"), ("Ada", False, "Yes?")]),
        ("小明：你好\nAda：嗯", [("小明", True, "你好"), ("Ada", False, "嗯")]),
        ("The door opens.\nRue: Hi", [("Ada", False, "The door opens."), ("Rue", True, "Hi")]),
        (
            "Hi\nBeware: dogs\n\nYes?\n \nBye",
            [("Rue", True, "Hi\nBeware: dogs"), ("Ada", False, "Yes?"), ("Rue", True, "Bye")],
        ),
        (lines(HEADER, HELLO).decode(), [("Ada", False, HELLO["mes"])]),
        (" \n", []),
    ],
)
def test_pasted_text(text, expected):
    messages = parse_pasted_chat(text, "c", "Rue", "Ada")
    assert [(message.name, message.is_user, message.text) for message in messages] == expected
    assert [(message.chat_id, message.place) for message in messages] == [
        ("c", at) for at in range(len(expected))
    ]
