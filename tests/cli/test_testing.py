from studio.lore.profile import Profile
from studio.project.project import write_project
from studio.project.records import Claim, Expectation
from tests.support.world import chat_records, entry, mill_records


def project_expecting(path, *claims):
    usual = {"chat_id": "day", "message_id": "m0", "profile_id": "plain", "books": {}}
    expectations = [Expectation(**(usual | claim)) for claim in claims]
    records = [*mill_records(), *chat_records("The market", "Yes"), Profile(id="plain", tokenizer="estimate")]
    write_project(path, [*records, *expectations])
    return path


def test_it_exits_0_when_all_hold(cli, tmp_path):
    project = project_expecting(
        tmp_path / "p.lore",
        {"claim": Claim.FIRES, "entry_id": "Market"},
        {"claim": Claim.DOES_NOT_FIRE, "entry_id": "Oda"},
        {"claim": Claim.DOES_NOT_FIRE, "entry_id": "Market", "books": {"town": False}},
        {"claim": Claim.STAYS_UNDER, "tokens": 5},
    )
    result = cli("test", project)
    assert (result.code, result.out.splitlines()[-1]) == (0, "4 passed, 0 failed")


def test_each_failure_says_what_was_found(cli, tmp_path):
    project = project_expecting(
        tmp_path / "p.lore",
        {"claim": Claim.FIRES, "entry_id": "Oda"},
        {"claim": Claim.STAYS_UNDER, "tokens": 4},
        {"claim": Claim.DOES_NOT_FIRE, "entry_id": "gone"},
        {"claim": Claim.FIRES, "entry_id": "Market", "message_id": "m1"},
        {"claim": Claim.FIRES, "entry_id": "Market", "profile_id": "gone"},
    )
    result = cli("test", project)
    assert result.code == 1
    causes = (
        "stays silent",
        "It takes 4",
        "entry has been deleted",
        "no longer has this turn",
        "profile has been deleted",
    )
    assert all(
        line.startswith("FAIL") and cause in line
        for cause, line in zip(causes, result.out.splitlines()[:-1], strict=True)
    )


def test_a_file_that_is_no_project_exits_2(cli, tmp_path):
    (tmp_path / "book.json").write_text('{"entries": {}}' * 20)
    result = cli("test", "book.json")
    assert (result.code, "book.json" in result.err) == (2, True)


def test_a_folder_is_named_as_one(cli, tmp_path):
    (tmp_path / "lore").mkdir()
    result = cli("test", "lore")
    assert (result.code, "lore: this is a folder" in result.err) == (2, True)


def test_runaway_regexes_neither_hold_up_a_test_nor_go_unnamed(cli, tmp_path):
    traps = [entry(f"Trap{n}", 10 + n, keys=[f"/(a+)+$|x{n}/"]) for n in range(50)]
    lore = [*mill_records(), *traps, entry("Stall", 9, keys=[r"/\bstalls?\b/"])]
    usual = {"chat_id": "day", "message_id": "m0", "profile_id": "plain", "books": {}}
    expectation = Expectation(**usual, claim=Claim.FIRES, entry_id="Stall")
    chat = chat_records(f"A stall {'a' * 60}!", "Yes")
    write_project(tmp_path / "p.lore", [*lore, *chat, Profile(id="plain", tokenizer="estimate"), expectation])
    result = cli("test", "p.lore")
    assert (result.code, result.err.count("was not tried"), result.err.count("was stopped")) == (0, 48, 2)
