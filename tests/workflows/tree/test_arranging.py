import random

import pytest

from studio.common.errors import StudioError
from studio.lore import fields
from studio.lore.book import Folder
from studio.lore.entry import Entry
from studio.project.library import Library
from studio.workflows.tree import arranging, clipboard
from studio.workflows.tree.arranging import TreePosition
from tests.support.world import applied, mill_records, outline


@pytest.fixture
def library():
    return Library(mill_records())


def nodes(library, *ids):
    return [library.record(each) for each in ids]


def test_moving_arranges_and_leaves_order_and_uid_alone(library):
    before = library.get(Entry, "Weir")
    applied(library, arranging.move_nodes(library, [before], TreePosition("mill", "People", "Oda")))
    assert outline(library) == ["Wheel", {"People": ["Weir", "Oda", {"Family": ["Pim"]}]}]
    assert (library.get(Entry, "Weir").values, library.get(Entry, "Weir").uid) == (before.values, before.uid)


def test_moving_to_another_book_renumbers_only_what_clashes(library):
    applied(
        library, arranging.move_nodes(library, nodes(library, "Wheel", "People", "Pim"), TreePosition("town"))
    )
    assert outline(library, "town") == ["Market", "Wheel", {"People": ["Oda", {"Family": ["Pim"]}]}]
    uids = {entry.id: entry.uid for entry in library.lorebook("town").entries}
    assert uids == {"Market": 0, "Wheel": 3, "Oda": 1, "Pim": 2}


def test_a_folder_cannot_go_into_itself(library):
    with pytest.raises(StudioError, match="into itself"):
        arranging.move_nodes(library, nodes(library, "People"), TreePosition("mill", "Family"))


def test_there_is_always_room_between_two_rows(library):
    for number in range(70):
        applied(
            library, arranging.add_entry(library, TreePosition("mill", None, "People"), title=str(number))
        )
    assert outline(library)[:71] == ["Wheel", *map(str, range(70))]
    assert outline(library)[-1] == "Weir"


def test_duplicates_follow_their_originals_under_new_uids(library):
    applied(library, arranging.duplicate_nodes(library, nodes(library, "Wheel", "Family")))
    people = ["Oda", {"Family": ["Pim"]}, {"Family (copy)": ["Pim"]}]
    assert outline(library) == ["Wheel", "Wheel (copy)", {"People": people}, "Weir"]
    assert sorted(entry.uid for entry in library.lorebook("mill").entries) == [0, 1, 2, 3, 4, 5]


def test_what_is_cut_can_be_pasted_with_all_that_it_held(library):
    packed = clipboard.pack(arranging.with_descendants(library, nodes(library, "People")))
    applied(library, arranging.delete_nodes(library, nodes(library, "People")))
    applied(library, arranging.paste_nodes(library, clipboard.unpack(packed), TreePosition("mill")))
    assert outline(library) == ["Wheel", "Weir", {"People": ["Oda", {"Family": ["Pim"]}]}]
    assert sorted(entry.uid for entry in library.lorebook("mill").entries) == [0, 1, 2, 3]


def test_switching_a_folder_keeps_its_entries_own_switches(library):
    applied(library, arranging.switch(nodes(library, "Pim", "People"), on=False))
    applied(library, arranging.switch(nodes(library, "People"), on=True))
    assert [library.get(Entry, each).get(fields.DISABLED) for each in ("Oda", "Pim")] == [False, True]


@pytest.mark.parametrize("seed", range(5))
def test_any_run_of_edits_keeps_the_tree_whole_and_can_be_taken_back(library, seed):
    chance, start, changes = random.Random(seed), set(map(repr, library.everything())), []
    for _ in range(40):
        everything = [*library.all(Entry), *library.all(Folder)]
        chosen, anchor = chance.sample(everything, min(2, len(everything))), chance.choice(everything)
        spot = TreePosition(anchor.book_id, anchor.folder_id, anchor.id)
        inside = {node.id for node in arranging.with_descendants(library, chosen)}
        if chance.random() < 0.2:
            edit = arranging.duplicate_nodes(library, chosen)
        elif spot.folder_id not in inside:
            edit = arranging.move_nodes(library, chosen, spot)
        else:
            edit = arranging.add_folder(library, spot)
        changes.append(library.change_for(edit))
        library.apply_change(changes[-1])
        for lorebook in library.lorebooks():
            assert len(list(lorebook.walk())) == len(lorebook.entries) + len(lorebook.folders)
            assert len({entry.uid for entry in lorebook.entries}) == len(lorebook.entries)
    for change in reversed(changes):
        library.apply_change(change.inverse())
    assert set(map(repr, library.everything())) == start
