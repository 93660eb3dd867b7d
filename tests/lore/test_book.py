from dataclasses import replace

from studio.lore import fields
from studio.lore.book import Folder, next_uid
from studio.project.edit import Edit
from studio.project.library import Library
from tests.support.world import applied, entry, mill_records


def test_a_folder_switches_off_all_that_is_below_it():
    library = Library(mill_records())
    applied(library, Edit("", [replace(library.get(Folder, "People"), enabled=False)]))
    lorebook = library.lorebook("mill")
    assert [each.id for each in lorebook.entries_in_tree_order() if lorebook.is_on(each)] == ["Wheel", "Weir"]


def test_an_absent_field_is_not_read_as_a_new_entrys_value():
    bare = replace(entry("Bare", 0), values={"probability": None})
    assert (bare.get(fields.SELECTIVE), bare.get(fields.POSITION), bare.label) == (False, None, "0")


def test_the_next_uid_clears_map_keys_and_ignores_words():
    entries = [replace(entry("A", 1), file_key="7"), replace(entry("B", 2), uid="9.1")]
    assert next_uid(entries) == 8
