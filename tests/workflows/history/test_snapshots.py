import zlib
from dataclasses import replace

import pytest

from studio.common.errors import StudioError
from studio.lore.book import Book
from studio.lore.profile import Profile
from studio.project.edit import Edit
from studio.project.library import Library
from studio.project.records import Snapshot
from studio.workflows.history.snapshots import snapshot_edit, unpack_snapshot, with_former_book
from studio.workflows.simulate.simulation import ResolvedSetup, request_for
from tests.support.world import applied, entry, mill_records

VERSION_1 = b"""\
{"version":1,"book":{"id":"b","name":"Mill","enabled":true,"values":{},"carried":{"x":1}}}
{"folder":{"id":"f","folder_id":null,"place":0.5,"name":"People","enabled":false}}
{"entry":{"id":"e","folder_id":"f","place":2,"uid":7,"file_key":null,"values":{"title":"Oda"},"carried":{}}}"""


def holding(data):
    return Snapshot(book_id="b", name="Draft", taken_at=0, entry_count=1, data=data)


def test_a_book_comes_back_exactly():
    odd = entry("Odd", "007", place=3, content="龍\r\n\u2028\ud83d", order=None, depth=10**30)
    library = Library(
        [*mill_records(), replace(odd, file_key="k", carried={"world-info": {"x": [1.5, None]}})]
    )
    snapshot = snapshot_edit(library.lorebook("mill"), "Draft").first(Snapshot)
    assert (snapshot.name, snapshot.entry_count) == ("Draft", 5)
    assert unpack_snapshot(snapshot) == library.lorebook("mill")


def test_the_first_version_stays_readable():
    lorebook = unpack_snapshot(holding(zlib.compress(VERSION_1)))
    (oda,) = lorebook.entries
    assert (oda.id, oda.book_id, oda.label, lorebook.book.carried) == ("e", "b", "Oda", {"x": 1})
    assert not lorebook.is_on(oda)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zlib.compress(VERSION_1)[:-9], "damaged"),
        (zlib.compress(b""), "damaged"),
        (zlib.compress(b"[1]"), "damaged"),
        (zlib.compress(b'{"version":2}'), "newer"),
    ],
)
def test_one_that_cannot_be_read_says_why(data, cause):
    with pytest.raises(StudioError, match=f"“Draft”.*{cause}"):
        unpack_snapshot(holding(data))


def test_a_former_book_takes_the_present_ones_place_and_name():
    library = Library(mill_records())
    former = unpack_snapshot(snapshot_edit(library.lorebook("mill"), "Draft").first(Snapshot))
    applied(library, Edit("edit", [Book(id="mill", name="Renamed"), entry("Wheel", 0), entry("New", 9)]))
    now = request_for(library, ResolvedSetup(None, None, None, Profile()), "estimate")
    mill, town = (bound.lorebook for bound in with_former_book(now, former).books)
    assert (mill.book.name, mill.entries) == ("Renamed", former.entries)
    assert [each.id for each in mill.entries if each is not library.record(each.id)] == ["Wheel"]
    assert town is now.books[1].lorebook
