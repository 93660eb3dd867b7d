import json

import pytest

from studio.lore.book import Book
from studio.lore.card import Card
from studio.lore.tiers import Binding, Tier
from studio.project.library import Library
from studio.project.project import write_project
from studio.workflows.files.importing import plan_import, read_for_import
from tests.support.world import write_card


@pytest.fixture(autouse=True)
def sheet(tmp_path):
    (tmp_path / "Harbor.CSV").write_text(
        "Name;Keywords;Text;ID\nMill;mill;Salt for {{user}}.;1\nReef;reef;Sharp.;1"
    )
    (tmp_path / "night.txt").write_text("Rue: The mill?\nAda: The reef.\nRue: Oh.\nAda: Yes.\nRue: Well.")
    return tmp_path / "Harbor.CSV"


def test_convert_gives_the_summary_that_an_import_does(cli, sheet):
    planned = plan_import(Library(), read_for_import(sheet))
    assert planned.summary == "Imported “Harbor” with 2 entries (Spreadsheet). Made 1 repair."
    assert cli("convert", sheet, "out.json", "--to", "world-info").err.splitlines() == [
        f"Harbor.CSV: {planned.summary.replace('Imported', 'Found')}",
        "Harbor.CSV: Entries shared an ID and were renumbered. (“Reef”)",
    ]
    assert "cannot be imported again" in cli("convert", sheet, "out.md", "--to", "markdown").err
    assert cli("convert", "out.json", "out.tsv", "--to", "csv").code == 0
    assert "Reef" in cli("list", "out.tsv", "--tokenizer", "estimate").out


def test_convert_names_the_book_that_a_card_leaves_out(cli, tmp_path, sheet):
    own, other = Book(name="Own"), Book(name="Other")
    card = Card(values={"name": "Ada"}, book_id=own.id)
    bindings = [Binding(book_id=each.id, tier=Tier.CHARACTER, owner_id=card.id) for each in (own, other)]
    write_project(tmp_path / "a.lore", [own, other, card, *bindings])
    result = cli("convert", "a.lore", "ada.json", "--to", "card-v3", "--book", "Own")
    assert "“Other”, which is bound to it, is left out" in result.err


@pytest.mark.parametrize(
    ("options", "user", "turns"), [((), "Rue", [1, 3, 5]), (("--user", "Ada"), "Ada", [2, 4])]
)
def test_user_decides_who_the_user_is(cli, sheet, options, user, turns):
    result = cli("simulate", sheet, "--chat", "night.txt", "--json", "--tokenizer", "estimate", *options)
    assert f"The user is “{user}”" in result.err
    assert [turn["messages"] for turn in result.json["turns"] if turn["messages"]] == turns
    assert f"Salt for {user}." in json.dumps(result.json)


def test_an_import_knows_the_projects_characters(tmp_path):
    library = Library(read_for_import(write_card(tmp_path / "oda.json")).contents.cards)
    (tmp_path / "day.txt").write_text("Oda: Welcome.\nRue: Thanks.")
    planned = plan_import(library, read_for_import(tmp_path / "day.txt"))
    chat = planned.edit.put[0]
    assert (chat.user_name, chat.character_name, bool(chat.card_id)) == ("Rue", "Oda", True)
    assert [notice.text[:17] for notice in planned.notices] == ["The user is “Rue”"]
