import pytest

from studio.continuity.prose.outrun import Ending
from studio.continuity.prose.proposals import proposals_in
from tests.continuity.prose_cases import FACTS, flagged_in_labelled_prose, slips_in, slips_of, story_of

DEAD = [
    "Bren laughs.",
    "*Bren quietly poured another drink.*",
    "“Not today,” said Bren.",
    '"Do you remember?" Bren asks.',
    "Across the room, old Bren is humming a tune.",
    "Bren, still damp from the rain, walks in.",
    "Ada doesn’t move, but Bren Oakes grins.",
    "Ada and Bren nod.",
    "Bren says he will come tomorrow.",
    "Bren looks up.",
    "Admiral Oakes swivels in his chair.",
    "In stomps Bren.",
    "Bren's eyes narrow.",
    "It's Bren, grinning.",
    "You are stopped by Bren, who frowns.",
    ("Bren Oakes", "*laughs* Good to see you."),
    ("Bren Oakes", '"Good to see you."'),
    ("Bren Oakes", "Good to see you all again!"),
    ("Bren Oakes", "I pull up a chair."),
]
THING = [
    "Corin unlocks the door with the brass key.",
    "Corin hands Rowan the key.",
    "Corin gave the guard the key.",
    "*Corin gave the lantern to Wren.*",
    "Corin smiles and raises the lantern high.",
    "Gripping the sword, Corin waits.",
    "Corin takes the brass key from his pocket.",
    "Corin turns Ada's key in the lock.",
    "Corin swiped the brass key across the slot.",
    "The lantern swings in Corin's hand.",
    "Corin, brandishing the sword, waits.",
    ("Corin", "*I swing the sword.*"),
    ("Corin", "*holds up the lantern*"),
]
PLACE = [
    "Corin is at the inn.",
    "Corin sat by the fire in the inn.",
    "At the harbor, Corin mends a net.",
    "Corin is waiting at the door of the inn.",
    "Corin stands in the temple.",
    "Corin paces the inn.",
    '"Up here," Corin calls from the harbor.',
    "Meanwhile, down at the harbor, Corin dozes.",
    "Corin lay asleep on the floor of the inn.",
    ("Corin", "*yawns* I'm at the inn."),
]
SOUND = [
    "Ada remembers how Bren laughed.",
    "Ada closed her eyes and remembered. Bren laughed at the rain.",
    "Bren used to sing here.",
    "Bren had laughed at that.",
    "Bren would have laughed.",
    "Bren always said so.",
    "If only Bren walked in now.",
    "Did Bren laugh?",
    "Bren never speaks again.",
    "Bren’s body lies on the table.",
    "Bren lies still.",
    "Bren looks peaceful.",
    "Bren stares sightlessly at the sky.",
    "They carry Bren to his grave.",
    "Bren left her the mill.",
    "Bren was carried out.",
    "Bren's sister laughs.",
    "In the dream, Bren smiles.",
    '"Bren laughs at us," Ada says.',
    "Bren died three days ago.",
    "(OOC: Bren laughs too much)",
    ("Bren Oakes", "The inn is quiet. Ada pours the tea. “Drink,” she says."),
    "Ada unlocks the door with the brass key.",
    "Corin looks at the brass key.",
    "Corin wants to use the key.",
    "Corin will give Wren the lantern.",
    "Corin doesn't raise the lantern.",
    "Corin draws his sword.",
    "Corin lights a lantern.",
    "Corin turns the iron key.",
    "Corin grips the sword belt.",
    "Corin takes the key from Ada and unlocks the door with the key.",
    "Ada hands Corin the lantern. Corin raises the lantern.",
    "Corin is at the mill.",
    "Corin looks at the inn.",
    "Corin was at the inn yesterday.",
    "Corin walks to the inn. He sits down in the inn.",
    "Corin thinks of the fire at the inn.",
    "Corin is not at the inn.",
    "Ada stands in the kitchen.",
    "Ada waits in the tavern.",
    "Perhaps Corin is at the harbor.",
    "Corin is wanted at the inn.",
    "Bren carved this for me.",
    "Bren passed away.",
    "Bren's cooking was the best.",
    "Corin admires the sword.",
    "The recording starts. Bren waves.",
]


@pytest.mark.parametrize(
    ("said", "slip"),
    [
        *((each, ("DEAD", "Bren Oakes")) for each in DEAD),
        *((each, ("THING", "Corin")) for each in THING),
        *((each, ("PLACE", "Corin")) for each in PLACE),
        ("You unlock the chest with the brass key.", ("THING", "Rowan")),
    ],
)
def test_finds_a_plain_slip(said, slip):
    assert slips_of(said) == [slip]


@pytest.mark.parametrize("said", SOUND)
def test_leaves_sound_prose_alone(said):
    assert slips_of(said) == []


@pytest.mark.parametrize("tuned_on", [True, False])
def test_finds_three_slips_in_four_and_flags_at_most_one_sound_message_in_twenty(tuned_on):
    flagged, total = flagged_in_labelled_prose(tuned_on=tuned_on)
    assert flagged["slips"] >= total["slips"] * 3 / 4 > 0
    assert flagged["sound"] <= total["sound"] / 20


def test_a_change_holds_from_its_message_which_may_tell_of_it():
    facts = [("Bren", "status", "set", "dead", 3), ("Bren", "status", "set", "revived", 5)]
    story = story_of(
        "Bren laughs.",
        "Bren laughs, and dies.",
        "So. Bren laughs.",
        "Bren laughs.",
        "Bren laughs.",
        facts=facts,
    )
    assert [(each.passage.number, each.event.start, each.event.end) for each in slips_in(*story)] == [
        (4, 4, 16)
    ]


def test_a_place_inside_another_is_no_other_place():
    assert slips_of("Ada is at the harbor.", facts=[*FACTS, ("the inn", "location", "set", "harbor")]) == []


@pytest.mark.parametrize(
    ("said", "facts"),
    [
        ("Corin walks into the inn.", ["Corin location set the inn"]),
        ("*Wren arrived at Castle Dorn.*", ["Wren location set Castle Dorn"]),
        ("Corin leaves.", ["Corin location remove the old mill"]),
        (("Rowan", "*I pick up the silver coin.*"), ["Rowan possession add silver coin"]),
        (
            ("Ada", "*hands you the key*"),
            ["Ada possession remove brass key", "Rowan possession add brass key"],
        ),
        (
            "Corin took the lantern from Ada.",
            ["Ada possession remove lantern", "Corin possession add lantern"],
        ),
        ("Ada drops the sword.", ["Ada possession remove sword"]),
        ("Wren dies.", ["Wren status set dead"]),
        ("Wren falls to the floor and dies.", ["Wren status set dead"]),
        ("Wren collapses, dead.", ["Wren status set dead"]),
        ("Wren shakes the rain from her hair.", []),
        ("Corin killed Wren.", ["Wren status set dead"]),
        ("Wren is badly wounded.", ["Wren physical add wounded"]),
        ("Wren broke her left arm.", ["Wren physical add broken left arm"]),
        ("Wren nods. She puts her red cloak on.", ["Wren appearance add red cloak"]),
        ("Corin takes a deep breath and gives Ada a smile.", []),
        ("Corin walks to the window.", []),
        ("Corin might take the lantern.", []),
        ("Ada enters the inn.", []),
        ("Wren is dead tired.", []),
        ("Wren is dying to know.", []),
    ],
)
def test_proposes_what_the_prose_tells(said, facts):
    assert [" ".join(fact) for each in proposals_in(*story_of(said)) for fact in each.facts] == facts


def test_what_is_recorded_is_not_proposed_again():
    facts = [*FACTS, ("Corin", "location", "set", "the inn", 2)]
    assert list(proposals_in(*story_of("Corin walks into the inn.", facts=facts))) == []


@pytest.mark.parametrize(
    ("text", "subject", "found"),
    [
        ("Bren is the miller.", "", ["Bren Oakes"]),
        ("A gruff man. He runs the mill.", "Bren", ["Bren Oakes"]),
        ("Bren was the miller.", "", []),
        ("Bren is dead. Bren is remembered by all.", "", []),
        ("Ada carries the brass key.", "", ["Ada"]),
        ("Ada’s brass key opens the vault.", "", ["Ada"]),
        ("Ada carries the lantern.", "", []),
    ],
)
def test_finds_lore_that_the_story_has_outrun(text, subject, found):
    ending = Ending(*story_of(facts=[*FACTS, ("Ada", "possession", "remove", "brass key", 1)]))
    assert [each.entity_id for each in ending.outrun_in(text, subject)] == found
