import pytest

from studio.continuity.prose.status_blocks import fields_in
from studio.continuity.prose.status_fields import Target, mapped_proposals
from studio.continuity.prose.timeline import story_timeline
from studio.continuity.records import Category, Story
from studio.workflows.story.ledger.status_fields import map_fields
from tests.continuity.ledgers import ledger_in, state_in, told

ONE = [
    "Location: the inn\nMood: glad",
    "**Location:** the inn  \r\n**Mood**: *glad*",
    "**Location:** the inn **Mood:** glad",
    "> 📍 Location: the inn\n> ❤️ Mood: glad",
    "📍Location: the inn 😀Mood: glad",
    "[Location: the inn | Mood: glad]",
    "| Location: the inn | Mood: glad |",
    "[Location: the inn] [Mood: glad]",
    "[Location] the inn\n[Mood] glad",
    "【Location：the inn】【Mood：glad】",
    "### Status\n- **Location** - the inn\n- **Mood** - glad",
    "```yaml\nLocation: the inn\nMood: [glad]\n```",
    '```json\n{\n  "Location": "the inn",\n  "Mood": "glad"\n}\n```',
    "| Field | Value |\n|---|---|\n| Location | the inn |\n| **Mood:** | glad |",
    "| Location | Mood | Time |\n|:-:|---|---|\n| the inn | glad | 12:30 |",
    "| Location | Mood |\n|---|---|\n| the inn | glad |",
    "<status>\n<Location>the inn</Location><Mood> glad </Mood>\n</status>",
    "<status>Location: the inn | Mood: glad</status>",
    "<details><summary>Status</summary><b>Location:</b> the&nbsp;inn<br><b>Mood:</b> glad</details>",
    '<div style="color: red"><span>Location</span><span>the inn</span></div><p>Mood: <i>glad</i></p>',
    "<table><tr>\n<td>Location</td>\n<td>the inn</td></tr><tr><th>Mood</th><td>glad</td></tr></table>",
    "<dl><dt>Location</dt>\n<dd>the inn</dd><dt>Mood</dt><dd>glad</dd></dl>",
    "<!-- Location: the inn | Mood: glad -->",
    "[Time: 08:00, Location: the inn, Mood: glad]",
    "Location: the inn; Mood: glad",
    "Location: the inn • Mood: glad",
    "`Location: the inn` `Mood: glad`",
    "『Location：the inn』『Mood：glad』",
    "{Location: the inn}{Mood: glad}",
    "<Location: the inn>\n<Mood: glad>",
    "Location = the inn\nMood → glad",
    "[ 📍 Location - the inn | 😀 Mood - glad ]",
    "1. Location: the inn\n2. Mood: glad",
    "```Location: the inn\nMood: glad```",
    "Location:\nthe inn\nMood:\nglad",
    '{"Location":"the inn","Mood":"glad"}',
    "Location: the inn\nMood: glad\n<think>Location: the mill</think>",
]
EACH = [
    "**Ada**\nLocation: inn\n\n**Bo**\nLocation: mill",
    "Ada:\n- Location: inn\nBo:\n- Location: mill",
    "Name: Ada\nLocation: inn\nName: Bo\nLocation: mill",
    "[Ada | Location: inn]\n[Bo | Location: mill]",
    "| Name | Location |\n|-|-|\n| Ada | inn |\n| Bo | mill |",
    "| Who | Location | Mood |\n|-|-|-|\n| Ada | inn | a |\n| Bo | mill | b |",
    "| | Ada | Bo |\n|-|-|-|\n| Location | inn | mill |",
    '<c name="Ada"><Location>inn</Location></c><c name="Bo"><Location>mill</Location></c>',
    "<Ada>\nLocation: inn\n</Ada>\n<Bo>Location: mill</Bo>",
]


@pytest.mark.parametrize("block", ONE)
def test_a_block_is_read_in_any_layout(block):
    text = f"She smiles. “Come at 12:30,” she says.\n\n{block}"
    found = {each.label: each for each in fields_in(text)}
    assert [(found[label].value, found[label].owner) for label in ("Location", "Mood")] == [
        ("the inn", ""),
        ("glad", ""),
    ]
    assert "glad" in text[found["Mood"].start : found["Mood"].end]
    assert not any("smiles" in label for label in found)


@pytest.mark.parametrize("block", EACH)
def test_each_character_can_have_a_block(block):
    found = [(each.owner, each.value) for each in fields_in(block) if each.label == "Location"]
    assert found == [("Ada", "inn"), ("Bo", "mill")]


def test_labels_can_be_in_any_script_or_a_bare_emoji():
    text = "地点：酒馆｜Настроение: рада\n📍 the inn | 🕒 12:30\nBag:\n- rope\n- oar"
    assert [each[:2] for each in fields_in(text)] == [
        ("地点", "酒馆"),
        ("Настроение", "рада"),
        ("📍", "the inn"),
        ("🕒", "12:30"),
        ("Bag", "rope; oar"),
    ]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('{\n"Bag": [\n  "rope",\n  "oar"\n]\n}', "rope; oar"),
        ('{"Bag":["rope","oar"]}', "rope; oar"),
        ("[Bag: [rope], [oar]]", "rope; oar"),
        ("Bag: [rope], [oar]", "rope; oar"),
        ("╔═══╗\n║ Bag: rope ║\n╚═══╝", "rope"),
        ("Bag: sword (Attack: 5, Weight: 2), rope", "sword (Attack: 5, Weight: 2), rope"),
    ],
)
def test_a_list_is_read_whole_and_without_its_marks(text, value):
    assert [each[:2] for each in fields_in(text)] == [("Bag", value)]


def test_only_changed_values_are_proposed_and_none_once_they_are_recorded():
    blocks = [
        ("inn", "rope, 1,000 coins"),
        ("Inn", "rope, 1,000 coins"),
        ("mill", "rope, oar"),
        ("mill", "None"),
    ]
    library = told(["1,Sam,possession,add,ring"], *(f"Place: {a}\nBag: {b}" for a, b in blocks))
    targets = {"place": Target(Category.LOCATION, "Ada"), "bag": Target(Category.POSSESSION)}

    def proposed():
        return list(mapped_proposals(ledger_in(library), story_timeline(ledger_in(library)), targets, {}))

    assert [(each.passage.number, [f"{f.verb} {f.value}" for f in each.facts]) for each in proposed()] == [
        (1, ["set inn"]),
        (1, ["add rope", "add 1,000 coins"]),
        (3, ["set mill"]),
        (3, ["remove 1,000 coins", "add oar"]),
        (4, ["remove rope", "remove oar"]),
    ]
    library.apply_edit(map_fields(library, library.all(Story)[0], targets, proposed()))
    assert state_in(library) == {"Sam": {"possession": ["ring"]}, "Ada": {"location": ["mill"]}}
    assert proposed() == []


@pytest.mark.parametrize(
    ("line", "owner"), [("## Ada’s status", "ada"), ("Status – Ada", "ada"), ("*Ada nods*", "")]
)
def test_a_lone_block_is_a_characters_only_if_its_heading_says_so(line, owner):
    assert fields_in(f"{line}\nMood: glad", {"ada"})[0].owner == owner


def test_a_number_keeps_its_label():
    ledger = ledger_in(told(["1,Sam,possession,add,ring"], "[HP: 9/9] [MP: 9/9]"))
    targets = dict.fromkeys(("hp", "mp"), Target(Category.PHYSICAL))
    (found,) = mapped_proposals(ledger, story_timeline(ledger), targets, {})
    assert [each.value for each in found.facts] == ["HP 9/9", "MP 9/9"]
