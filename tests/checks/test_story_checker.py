import random
from dataclasses import replace

import pytest

from studio.checks.story.story_checker import StoryChecker
from studio.continuity.records import Entity
from studio.lore.book import Book
from studio.lore.chat import Message
from studio.lore.entry import Entry, new_entry_values
from studio.project.edit import Edit
from studio.workflows.problems.fixes import fix
from studio.workflows.tree.books import add_book
from tests.continuity.ledgers import find_slips, told

ROWS = "1,Bren,status,set,dead", "1,Ada,possession,add,brass key", "1,Ada,possession,set,oar"
LIVING = "The ferry is old. Bren runs the ferry."


def story_with(text, *said, **values):
    library = told(ROWS, "The wave comes.", *said)
    library.apply_edit(add_book(library, "World"))
    values = new_entry_values() | {"title": "Ferry", "content": text, "keys": ["ferry"], **values}
    library.apply_edit(Edit("", [Entry(book_id=library.all(Book)[0].id, uid=0, values=values)]))
    return library


@pytest.mark.parametrize(
    ("text", "values", "at"),
    [
        (LIVING, {}, 2),
        (LIVING, {"keys": ["/f.rry/"]}, 2),
        (LIVING, {"keys": [], "constant": True}, None),
        ("He runs the ferry. He sings badly. It is old.", {"title": "Bren"}, 2),
        ("The ferry is locked. Ada carries the brass key.", {}, 2),
    ],
)
def test_lore_that_still_fires_is_reported_and_each_fix_clears_it(text, values, at):
    (problem,) = find_slips(story_with(text, "We take the ferry.", **values))
    assert (problem.rule.name, problem.at_message) == ("outrun-lore", at) and len(problem.fixes) > 1
    for choice in range(len(problem.fixes)):
        library = story_with(text, "We take the ferry.", **values)
        library.apply_edit(fix(library, [find_slips(library)[0].fixes[choice]])[0])
        assert find_slips(library) == []


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (LIVING, {"keys": ["barge"]}),
        (LIVING, {"disabled": True}),
        (LIVING, {"secondary_keys": ["night"]}),
        ("Bren ran the ferry.", {}),
        ("Ada carries the oar.", {}),
    ],
)
def test_lore_that_is_silent_or_right_is_left_alone(text, values):
    assert find_slips(story_with(text, "We take the ferry.", **values)) == []


def test_the_state_book_is_left_alone():
    library = story_with(LIVING, "We take the ferry.")
    library.apply_edit(Edit("", [replace(library.all(Entity)[0], state_entry_id=library.all(Entry)[0].id)]))
    assert find_slips(library) == []


def test_checking_on_from_the_last_time_equals_checking_afresh():
    rng, checker, library = random.Random(3), StoryChecker(), story_with(LIVING, "Rain.")
    texts = ["Bren laughs.", "We take the ferry.", "Rain.", "*I swing the oar.*", "Wind."]
    for place in range(2, 80):
        first, *rest = library.all(Message)
        old = rng.choice([*rest, *rest[-1:] * 9] or [None])
        new = replace(first, id=f"m{place}", place=place, text=rng.choice(texts))
        others = [Edit("", [replace(old, text=new.text)]), Edit("", remove=[old])] if old else []
        library.apply_edit(rng.choice([Edit("", [new]), *others]))
        assert find_slips(library, checker) == find_slips(library)
