import csv
import io
from html.parser import HTMLParser

import pytest

from studio.formats.tables.safe_csv import as_text_cell
from tests.support.world import write_chat, write_world_info

FORMULA, MARKUP = '=1+1, "龍"', "<script>alert(1)</script><img src=x>"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture
def simulate(cli, tmp_path):
    book = write_world_info(
        tmp_path / "mill.json",
        {"comment": MARKUP, "key": ["wheel", "<b>"], "content": "word " * 20, "order": 9},
        {"comment": FORMULA, "key": ["wheel"], "content": "word " * 20, "order": 8},
        {
            "comment": "Coin \ud83d",
            "key": ["coin"],
            "content": "x",
            "useProbability": True,
            "probability": 50,
        },
    )
    chat = write_chat(tmp_path / "a&b.jsonl", "Hello", "The wheel", "Yes", "A coin")
    return lambda *more: cli(
        "simulate", book, "--chat", chat, "--tokenizer", "estimate", "--budget", 40, *more
    )


def test_the_csv_opens_as_text_in_a_spreadsheet(simulate, tmp_path):
    assert len(simulate("--report", "out.CSV", "--report-seeds", 40, "--json").json["turns"]) == 2
    data = (tmp_path / "out.CSV").read_bytes()
    assert data.startswith(b"\xef\xbb\xbf")
    coin, first, second = csv.DictReader(io.StringIO(data.decode("utf-8-sig")))
    assert (first["turns_fired"], first["tokens"], first["unmatched_keys"]) == ("1", "30", "<b>")
    assert (second["entry"], second["turns_cut"]) == (f"'{FORMULA}", "1")
    assert second["displaced_by"] == f"{MARKUP} (1 turn)"
    assert coin["seeds"] == "40"
    assert 0.1 < float(coin["firing_rate"]) < 0.4


def test_the_page_runs_nothing_and_fetches_nothing(simulate, tmp_path):
    assert simulate("--report", "out.html").code == 0
    text = (tmp_path / "out.html").read_text(encoding="utf-8")
    page = Page(text)
    assert {"svg", "rect", "table"} <= page.tags
    assert not page.tags & {"script", "img", "link"}
    assert not page.attributes & {"src", "href"}
    assert "url(" not in text
    assert {MARKUP, FORMULA, "“<b>”", "a&b", "1 of 2", "≈62", "Over 100 seeds"} <= set(page.texts)


def test_a_chat_with_no_turn_still_gets_its_page(simulate, tmp_path):
    write_chat(tmp_path / "a&b.jsonl", "Hello")
    assert simulate("--report", "out.html").code == 0
    assert "0 of 0" in (tmp_path / "out.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--report", "out.pdf"], "out.pdf: a report’s name must end in .csv or .html"),
        (["--report", "nowhere/out.csv"], "its folder does not exist"),
        (["--report-seeds", 5], "--report-seeds with --report"),
    ],
)
def test_a_report_that_cannot_be_written_says_why(simulate, arguments, cause):
    result = simulate(*arguments)
    assert (result.code, result.out) == (2, "")
    assert cause in result.err


def test_a_report_never_replaces_its_own_source(simulate, tmp_path):
    source = write_world_info(tmp_path / "lore.csv", {"key": ["weir"], "content": "A weir."})
    before = source.read_bytes()
    assert "would replace" in simulate(source, "--report", "lore.csv").err
    assert source.read_bytes() == before


@pytest.mark.parametrize("text", ["=A1", "+1", "-1", "@SUM(A1)", "\tx", "\rx", "  =A1", "\n=A1", "＝A1"])
def test_what_would_run_as_a_formula_stays_text(text):
    assert as_text_cell(text) == f"'{text}"
    assert as_text_cell(f"a{text}") == f"a{text}"
