import pytest

from studio.formats.codec import FormatError, NoticeCollector
from studio.formats.io.files import MAX_COLUMNS, MAX_ENTRIES
from studio.formats.tables.reader import read_table
from studio.formats.tables.table import Layout

STOCK = Layout({"item": ("item", "thing"), "count": ("count", "how many")}, lambda found: len(found) == 2)


def cells(text, name, notes=None):
    return list(read_table(text, STOCK, notes or NoticeCollector()).column(name))


def stock(text):
    return [(a.text, b.number()) for a, b in zip(cells(text, "item"), cells(text, "count"), strict=True)]


@pytest.mark.parametrize(
    "text",
    [
        'item,count\n"salt,\nfine",2\nrope,\n',
        'sep=;\r\nHOW_MANY (kg);Thing\r\n2;"salt,\r\nfine"\r\n;rope',
        'sep=~\nitem~count\n"salt,\nfine"~2\nrope',
        'item\tcount\r"salt,\rfine"\t2.0\rrope\tn/a\r',
        '"Stock, 12" shelf\n\n,,,\n,Item,,Count\n,,,\n, "salt,\nfine" ,, 2 ,,\n\n,rope\n',
        'item,count\n"salt,\nfine",2\nitem,count\n# counted twice\nrope\nTotal,2\n\nAsk Ada\nor Rue\n',
        'item,count\n"salt,\nfine",2\nrope\n\nCounted by Ada on Monday\nand Rue',
        '| item | count |\n|---|---|\n| "salt,\nfine" | 2 |\n| rope | |',
    ],
)
def test_a_table_reads_alike_however_it_was_saved(text):
    assert stock(text) == [("salt,\nfine", 2), ("rope", None)]


def test_what_is_passed_over_is_named_by_line():
    notes = NoticeCollector()
    cells('Stock\nitem,count\n"a\nb",1\nTotal,1\n\nAsk Ada', "item", notes)
    assert [each.entries for each in notes.all()] == [
        ("line 1: Stock",),
        ("line 5: Total, 1", "line 7: Ask Ada"),
    ]


def test_quotes_typed_by_hand_stay_in_the_text():
    text = 'item\tcount\n"Fine" salt\t1\na 12" nail\t2\n"a \\"b\\""\t3'
    assert stock(text) == [('"Fine" salt', 1), ('a 12" nail', 2), ('a "b"', 3)]


@pytest.mark.parametrize(
    ("spelled", "number"),
    [
        ("2,5", 2.5), ("1.234,5", 1234.5), ("1,234.5", 1234.5), ("1\u202f234", 1234), ("1'234", 1234),
        ("1.000.000", 10**6), ("12,34,567", 1234567), ("0,125", 0.125), ("−5", -5), ("(5)", -5), ("5-", -5),
        ("40 %", 40), ("1,2E+03", 1200), ("１２", 12), ('="007"', 7), ("'-5", -5),
    ],
)  # fmt: skip
def test_numbers_in_any_locale(spelled, number):
    assert stock(f"item;count\nsalt;{spelled}") == [("salt", number)]


def test_the_rest_of_a_column_settles_a_doubtful_number():
    assert stock("item;count\na;1.200\nb;2,5")[0] == ("a", 1200)
    assert stock("item;count\na;1.200\nb;2.5")[0] == ("a", 1.2)


def test_yes_and_no_in_any_spelling():
    text = "item;count\n" + "\n".join(f"a;{each}" for each in ("WAHR", "Oui", "1,0", "N", "FAUX", "нет", ""))
    assert [cell.truth() for cell in cells(text, "count")] == [True] * 3 + [False] * 3 + [None]
    assert [cell.truth() for cell in cells("item,count\na,x\nb,", "count")] == [True, False]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            'item;count\n"a\nb";1\nc;1.200',
            "line 4: “1.200” under “count” could be 1200 or 1.2. Write 1200 or",
        ),
        ("item,count\na,many", "line 2: “many” under “count” is not a number"),
        ("item,count\nsalt, fine,2", "line 2 has more cells .* Put quotes"),
        ('item,count\n"salt,2\n"rope",3', "line 2: the quote that opens"),
        ("item,count,Count\na,1,2", "two columns are called “Count”"),
        ("item,count\n" + "," * MAX_COLUMNS, "more columns than the limit"),
        ("item,count\n" + "a,1\n" * (MAX_ENTRIES + 1), "more rows than the limit"),
    ],
    ids=lambda each: each[-20:],
)
def test_what_is_ambiguous_or_too_large_is_explained(text, message):
    with pytest.raises(FormatError, match=message):
        stock(text)


def test_empty_rows_do_not_count_towards_the_limit():
    assert stock("item,count\na,1\n" + ",\n" * (MAX_ENTRIES + 5)) == [("a", 1)]


def test_text_without_the_header_is_no_table():
    assert read_table("item, and other things\nname,age", STOCK, NoticeCollector()) is None
