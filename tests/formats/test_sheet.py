import csv
import io
import random
from dataclasses import replace

import pytest

from studio.common.errors import StudioError
from studio.formats import registry
from studio.formats.codec import Export, ExportOptions
from studio.lore import fields
from tests.formats.generated import any_book, essence, through
from tests.formats.making import (
    BOOK_FORMATS,
    EVERYTHING,
    book_of,
    outline,
    read,
    rendered,
    rules,
    said,
    world,
    world_entry,
)

RISKY = [
    "=1+1", "+5 strength", "- a list", "@Ada", "\t=x", " =x", "'=x", "''=x", "'Tis", "'", "' ",
    '="007"', "＝1", " '=x", "a\r\nb ", "Total", "# Heading", "---", "\0", "n/a",
]  # fmt: skip


def sheet_of(lorebook):
    return registry.render("csv", Export(lorebook)).data


def rows_of(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def resaved(rows, separator=";"):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(rows)
    return out.getvalue().encode("utf-16")


def test_a_sheet_typed_by_hand():
    text = (
        "Harbor lore\n\nCategory;DESCRIPTION;Keywords (comma-separated);Name;Active;Priority;Role;Position\n"
        'Places > Works;It grinds salt.;"mill; /go{1,3}d/i, ""Vance, Ada""";Mill;ja;5;Cook;after_char\n'
        "Places;Sharp.;['reef', 'coral'];Reef;nein;;Captain;;\n"
        "Places/Works;;;Café"
    )
    contents = read(text.encode("cp1252"), "harbor.TXT")
    (lorebook,) = contents.lorebooks
    assert outline(lorebook) == [
        (0, "Places/", True), (1, "Works/", True), (2, "Mill", True), (2, "Café", True), (1, "Reef", False),
    ]  # fmt: skip
    mill, reef, _ = map(rules, lorebook.entries)
    assert (mill["keys"], mill["order"], mill["position"]) == (["mill", "/go{1,3}d/i", "Vance, Ada"], 5, 1)
    assert (reef["keys"], reef["order"], reef["position"], reef["role"]) == (["reef", "coral"], 100, 0, 0)
    assert "into spreadsheets. (“Role”)" in said(contents)


@pytest.mark.parametrize("by_way_of", ["csv", "world-info", "card-v3"])
def test_the_authors_own_columns_come_back(by_way_of):
    lorebook = book_of(b"Name,Text,Order,Priority,Role,Artist\nMill,Salt.,5,high,Cook,=Ada\nReef,Sharp.,6")
    between = registry.render(
        by_way_of, Export(lorebook, options=ExportOptions(with_notes=by_way_of != "csv"))
    )
    again = through(book_of(between.data), "csv").lorebooks[0]
    header, mill, _ = rows_of(sheet_of(again))
    assert (header[-3:], mill[-3:]) == (["Priority", "Role", "Artist"], ["high", "Cook", "'=Ada"])


def test_every_rule_has_a_cell_and_survives_a_spreadsheet():
    lorebook = book_of(world(EVERYTHING | {"order": 1.234}))
    rows = rows_of(sheet_of(lorebook))
    assert "Other data" not in rows[0]
    assert rules(book_of(resaved(rows)).entries[0]) == rules(lorebook.entries[0])


def test_formulas_stay_text_and_come_back_unchanged():
    entries = (
        world_entry(at, comment=each, content=each, key=[each, "a, b"]) for at, each in enumerate(RISKY)
    )
    lorebook = book_of(world(*entries))
    rows = rows_of(sheet_of(lorebook))
    assert not [cell for row in rows for cell in row if cell.lstrip().startswith(tuple("=+-@＝"))]
    for data in (sheet_of(lorebook), resaved(rows), resaved(rows, "\t")):
        assert essence(book_of(data)) == essence(lorebook)


def test_an_edited_cell_beats_what_rode_along_and_unknown_fields_return():
    document = world(world_entry(content="Salt.\r\n ", mood="grim"), scan_depth=3, site={"id": 1})
    header, row = rows_of(sheet_of(book_of(document)))
    row[header.index("Text")] = "Pepper."
    back = rendered(book_of(resaved([header, row])), "world-info")
    assert (back["entries"]["0"]["content"], back["entries"]["0"]["mood"]) == ("Pepper.", "grim")
    assert (back["scan_depth"], back["site"]) == (3, {"id": 1})


@pytest.mark.parametrize("other", ["csv", *BOOK_FORMATS])
def test_any_book_survives_a_sheet_and_another_format(other):
    chance = random.Random(other)
    for _ in range(15):
        lorebook = any_book(chance)
        names = (f"{chance.choice(['a/b', '> c > d', '=e', chr(92)])} {at}" for at in range(9))
        folders = tuple(replace(each, name=next(names)) for each in lorebook.folders)
        lorebook = replace(lorebook, folders=folders)
        for first, second in (("csv", other), (other, "csv")):
            there = through(lorebook, first).lorebooks[0]
            assert essence(through(there, second).lorebooks[0]) == essence(lorebook)


def test_losses_are_named():
    lorebook = book_of(b"Title,Keys,Text,Folder\nMill,k," + b"a" * 40_000 + b",A\nReef,k,Sharp.,B")
    twins = replace(lorebook, folders=tuple(replace(each, name="A") for each in lorebook.folders))
    result = registry.render("csv", Export(twins))
    assert [each.entries for each in result.notices] == [("A (2)",), ("Mill",)]
    assert len(book_of(result.data).entries[0].get(fields.CONTENT)) == 40_000


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("ID,Title,Text\n3,A,a\n3,B,b", "renumbered. (“B”)"),
        ("Title,Text\nA,a", "cannot fire"),
        ("Keys,Text,Group\nA,a,Pirates", "only one entry fires"),
        ("Keys,Text,Probability\nA,a,0.4", "percentages"),
        ("Keys,Text\nA,#NAME?", "in place of text. (“A”)"),
    ],
)
def test_doubts_are_said(text, words):
    assert words in said(read(text.encode()))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Keys,Text,Logic\na,b,AND ALL\nc,d,XOR", "line 3: “XOR” under “Logic” .* AND ANY; AND ALL"),
        ("Keys,Text,Enabled\na,b,maybe", "line 2: “maybe” .* Write yes or no"),
        ("Keys,Text,Folder\na,b," + "a/" * 101, "limit of 100 levels"),
        ("date,amount\n2024-01-01,5", "not a table with a header row such as"),
    ],
)
def test_a_bad_sheet_is_refused_with_the_fix(text, message):
    with pytest.raises(StudioError, match=rf"^lore\.csv: .*{message}"):
        read(text.encode(), "lore.csv")


def test_a_typed_folder_is_one_in_any_letter_case():
    lorebook = book_of(b"Title,Keys,Text,Folder,Enabled\nTwist,duke,He did it.,Drafts,yes\n,,,DRAFTS,no")
    assert [lorebook.is_on(each) for each in lorebook.entries] == [False]
