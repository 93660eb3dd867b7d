import pytest

from studio.common.errors import StudioError
from studio.formats.registry import read_bytes
from studio.lore import fields
from tests.formats.making import read, said

FIRST = "Title,Keys,Text\nMill,mill,Old.\n"


def entries_of(text):
    entries = read_bytes(text.encode(), "a.csv").lorebooks[0].entries
    return [(each.label, each.get(fields.KEYS), each.get(fields.CONTENT)) for each in entries]


@pytest.mark.parametrize(
    "text",
    [
        f"Places,,\n{FIRST},,\nPeople,,\nKeys,Title,Text\nduke,The Duke,Rules.\n",
        f"{FIRST}\nPeople\nTitle,Keys,Text\nThe Duke,duke,Rules.\n",
        f"{FIRST}TITLE,KEYS,TEXT\nThe Duke,duke,Rules.\n",
        f"{FIRST}Total,1\n\nDescription,Age,Name,Keywords\nRules.,61,The Duke,duke\n",
        f"{FIRST}\n,Text,Keys,Title\n,Rules.,duke,The Duke\n",
    ],
)
def test_a_second_table_is_read_by_its_own_header(text):
    assert entries_of(text) == [("Mill", ["mill"], "Old."), ("The Duke", ["duke"], "Rules.")]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (f"{FIRST}\nTitle,Keys,Text,Order\nThe Duke,duke,Rules.,5\n", 4),
        (f"{FIRST}\nPeople,,\nName,Age,Home\nThe Duke,61,Castle\n", 5),
        ("Title,Keys,Text,,Name,Keywords,Description\nMill,mill,Old.,,The Duke,duke,Rules.\n", 1),
        ("Title,Keys,Text,Name,Keywords,Description\nMill,mill,Old.,The Duke,duke,Rules.\n", 1),
        ("Title,Keys,Text,,,\nMill,mill,Old.,,Name,Text\nWeir,weir,Wet.,,The Duke,Rules.\n", 2),
    ],
)
def test_another_kind_of_table_is_refused_with_its_line(text, line):
    with pytest.raises(StudioError, match=f"line {line}.* second table"):
        entries_of(text)


def test_entries_named_like_headers_stay_entries():
    text = f"{FIRST}\nKey,key,Opens the mill.\n\nOrder,order,Knights\nPath,path,Muddy\n"
    assert [title for title, _, _ in entries_of(text)] == ["Mill", "Key", "Order", "Path"]


def test_a_title_above_a_second_header_is_no_entry_and_a_row_of_header_words_may_be_one():
    first = b"Title,Keys,Text\nName,name,Description\nPeople,,\n"
    contents = read(first + b"Keys,Title,Text\nduke,Duke,Old.\n\nWho,Called,About")
    assert [each.label for each in contents.lorebooks[0].entries] == ["Name", "Duke", "Called"]
    assert "Line 7 may start a second table" in said(contents)
