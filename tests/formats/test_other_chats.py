import json

import pytest

from studio.common.errors import StudioError
from studio.formats import registry
from studio.formats.chats.speakers import KnownNames, assign_speakers
from tests.formats.making import read, said

GREETING = "The mill creaks as you come in, and the miller looks up from her sacks of salt. " * 2
MESSAGES = [
    {"role": "system", "content": "Be Ada."},
    {"role": "user", "content": [{"type": "text", "text": "Look"}, {"type": "image_url", "image_url": {}}]},
    {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
    {"role": "tool", "content": "A mill."},
    {"role": "assistant", "name": "Ada", "content": "My mill."},
]


def spoken(contents):
    return [
        (each.name, each.is_user, each.text) for each in contents.transcripts[0].messages if not each.hidden
    ]


def json_lines(items):
    return "\r\n".join(map(json.dumps, items)).encode()


@pytest.mark.parametrize(
    ("text", "known_names", "user", "reason"),
    [
        ("Rue: Hi\nAda: Yes?", None, "Rue", "first to speak"),
        (f"Ada: {GREETING}\nRue: Hi\nAda: {GREETING}", None, "Rue", "writes least"),
        ("[12:30] Ada: Yes?\n[12:31] You: Hi", None, "User", "because of the name"),
        ("{{char}}: Yes?\n{{user}}: Hi", None, "User", "because of the name"),
        ("Ada: Yes?\nRue: Hi", KnownNames(characters=["Ada Vance"]), "Rue", "not a known character"),
        ("Ada: Yes?\nBea: Oh\nRue: Hi", KnownNames(personas=["Rue"]), "Rue", "because of the name"),
        ("You: Hi\nAda Vance: Yes?", KnownNames("ada"), "ada", "as you asked"),
        ("User: Hi\nAda: Yes?\nBea: Oh", KnownNames("Tom"), "Tom", "because of the name"),
        ("小明：你好\n我：磨坊在哪？", None, "User", "because of the name"),
        ("rue: hi", KnownNames("Rue"), "Rue", "as you asked"),
    ],
)
def test_who_the_user_is_and_why(text, known_names, user, reason):
    contents = assign_speakers(
        registry.read_bytes(text.encode("utf-16"), "night.txt", known_names), known_names or KnownNames()
    )
    assert [name for name, is_user, _ in spoken(contents) if is_user] == [user]
    assert contents.transcripts[0].chat.user_name == user
    (notice,) = contents.notices
    assert reason in notice.text


def test_a_text_chat_keeps_its_paragraphs_and_hides_the_system():
    contents = read(b"System: Be Ada.\r\nRue: Hi\r\n\r\nthere\r\nAda: Yes?\r\nRUE: No")
    assert spoken(contents) == [("Rue", True, "Hi\n\nthere"), ("Ada", False, "Yes?"), ("Rue", True, "No")]
    assert (contents.format, contents.transcripts[0].chat.is_group) == ("text-chat", False)


def test_a_user_who_is_not_in_the_chat_is_not_guessed():
    with pytest.raises(StudioError, match=r"nobody in this chat is called “Tom”.*“Rue”, “Ada”"):
        registry.read_bytes(b"Rue: Hi\nAda: Yes?", "night.txt", KnownNames("Tom"))


@pytest.mark.parametrize(
    "document",
    [
        MESSAGES,
        {"model": "x", "messages": MESSAGES},
        json_lines(MESSAGES),
        json_lines(MESSAGES) + b'\n{"role',
    ],
    ids=["bare", "wrapped", "lines", "cut off"],
)
def test_a_list_of_messages(document):
    contents = read(document)
    assert spoken(contents) == [("User", True, "Look"), ("Ada", False, "My mill.")]
    assert (contents.format, len(contents.transcripts[0].messages)) == ("openai-chat", 5)
    assert "hidden" in said(contents)
    assert "pictures" in said(contents)


def test_a_line_may_hold_a_whole_chat():
    contents = read(json_lines([{"messages": MESSAGES}] * 2))
    assert [each.chat.name for each in contents.transcripts] == ["harbor 1", "harbor 2"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Dear diary,\n\nToday: nothing.\nNote: buy salt", "not a chat"),
        ("Name: Ada\nAge: 30\nHair: red", "not a chat"),
        ("From: Ada\nTo: Rue\nSubject: Salt\n\nHello", "not a chat"),
        ("INFO: up\nERROR: down\nINFO: up", "not a chat"),
        ("---\nAda: a\nRue: b\n---\nSalt.", "not a chat"),
        ("import os\ntry:\n  a\nelse:\n  b\ntry:\n  c", "not a chat"),
        ("def f(\n    user: str,\n    char: str,\n    g(a, name, text),\n)", "not a chat"),
        ("{\nAda: 1,\nRue: 2,\nAda: 3\n}", "broken at line 2, column 1"),
        ('[{"role": "user",\n "content": "Hi"} {}]', "broken at line 2, column 19"),
        ('{"role": "user", "content": ""}\n{"role" 1}\n{"role": "user"}', "broken at line 2, column 9"),
        ('[{"name": "Ada", "role": "miller"}]', "not a lorebook"),
    ],
)
def test_other_text_is_refused(text, cause):
    with pytest.raises(StudioError, match=cause):
        read(text.encode())


def roles_in(text):
    messages = read(text.encode(), "chat.txt").transcripts[0].messages
    return [(each.name, each.is_user, each.hidden) for each in messages]


@pytest.mark.parametrize(
    "name",
    [
        "Ada (Witch)", "Ada [the witch]", "Ada, the Witch", 'Ada "Crow" Varn', "Ada 🧙", "🧙 Ada",
        "Ada | Witch", "Ada the Witch of the Old Weir", "Ada & Bo", "魔女（アダ）", "सीता", "Rene\u0301e",
        "System", "Narrator",
    ],
)  # fmt: skip
def test_a_speaker_with_a_title_is_seen(name):
    text = f"{name}: Welcome.\nYou: The duke?\n{name}: No.\nYou: The mill."
    assert roles_in(text) == [(name, False, False), ("User", True, False)] * 2


def test_no_break_spaces_in_a_name_are_spaces():
    assert roles_in("Ada\xa0(Witch)\xa0:\xa0Welcome.\nYou: Hi.")[0] == ("Ada (Witch)", False, False)


def test_an_aside_that_changes_opens_the_message():
    text = "**Ada** (softly): Come in.\nYou (wet): Thanks.\n[Ada]: Sit."
    messages = read(text.encode(), "chat.txt").transcripts[0].messages
    assert [(each.name, each.text) for each in messages] == [
        ("Ada", "(softly) Come in."),
        ("User", "(wet) Thanks."),
        ("Ada", "Sit."),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Sera: You wake in my glade. How do you feel?\nTom: Where is the duke?\nSera: Out.\nTom: Go on.",
        "Sera: The rain has stopped.\nTom: Then we walk to the mill together.\nSera: Yes.",
        "Sera: *bows* Well met.\nTom: Hello.",
        "Tom: Where is the duke?\nSera: At the inn.\nTom: And the mill?\nSera: Shut.",
        "Narrator: Night falls.\nTom: Hello?\nNarrator: Nothing stirs.",
    ],
)
def test_whoever_greets_is_not_the_user(text):
    assert {name for name, is_user, _ in roles_in(text) if is_user} == {"Tom"}


@pytest.mark.parametrize(
    ("label", "speaks"), [("The innkeeper", True), ("the old witch", True), ("She said", False)]
)
def test_a_speaker_may_have_lower_case_words(label, speaks):
    contents = read(f"Ada: Welcome.\nYou: The duke?\n{label}: Halt.\nYou: go".encode())
    assert (label in [name for name, _, _ in spoken(contents)]) == speaks
