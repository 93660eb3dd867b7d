import json

from studio.project.project import write_project
from studio.project.records import Silence
from tests.support.world import entry, mill_records, write_card, write_chat, write_world_info


def rows(result, *names):
    return sorted(tuple(row[name] for name in names) for row in json.loads(result.out))


def test_it_names_rule_book_and_entry_and_fails_only_on_an_error(cli, tmp_path):
    mill = write_world_info(
        tmp_path / "mill.json",
        {"comment": "Loft", "key": [], "content": "Dry."},
        {"key": ["weir"], "content": ""},
        {"key": [], "content": "No name."},
        {"key": [], "content": "", "disable": True},
    )
    result = cli("check", mill, "--json", "--tokenizer", "estimate")
    assert result.code == 1
    assert rows(result, "rule", "severity", "book", "entry") == [
        ("empty-content", "error", "mill", "weir"),
        ("no-keys", "error", "mill", "2"),
        ("no-keys", "error", "mill", "Loft"),
    ]

    card = write_card(tmp_path / "oda.json", "Oda", {"keys": ["Oda"], "content": "A miller."})
    result = cli("check", card, "--tokenizer", "estimate")
    assert result.code == 0
    assert result.out.startswith("warning: oda › Oda: “Oda” matches the character’s own name.")
    assert cli("check", card, "--char", "Pim", "--json", "--tokenizer", "estimate").json == []
    assert cli("check", "absent.json").code == 2


def test_a_projects_silences_hold(cli, tmp_path):
    records = [*mill_records(), entry("Loft", 9, keys=[]), Silence(entry_id="Loft", rule="no-keys")]
    write_project(tmp_path / "mill.lore", records)
    result = cli("check", "mill.lore", "--tokenizer", "estimate")
    assert (result.code, result.out) == (0, "No problems (1 silenced)\n")


def test_a_lore_folder_gets_tervas_own_errors_once_each(cli, tmp_path):
    files = {
        "sound.md": "---\nkeys: [sluice]\n---\nA gate.",
        "off.md": "---\nenabled: false\n---\n",
        "keyless.md": "Only text.",
        "typed.md": "---\nname: Typed\nkeys: moth\n---\nA moth.",
        "logic.md": "---\nname: Logic\nkeys: [lantern]\nlogic: nand\n---\nA light.",
        "deep/marked.md": "\ufeff---\nname: Marked\nkeys: [candle]\n---\nWax.",
        "long.md": "---\nname: Long\nkeys: [barge]\n---\n" + "x" * 4001,
        "lore.json": "{",
    }
    (tmp_path / "lore" / "deep").mkdir(parents=True)
    for name, text in files.items():
        (tmp_path / "lore" / name).write_text(text, encoding="utf-8")
    result = cli("check", "lore", "--json")
    assert result.code == 1
    assert rows(result, "rule", "entry") == [
        ("no-keys", "keyless.md"),
        ("oversized-entry", "Long"),
        *(("terva-error", name) for name in ("", "Logic", "Marked", "Typed")),
    ]


def test_chats_are_evidence(cli, tmp_path):
    write_world_info(tmp_path / "Inn.json", {"key": ["back", "Pim"], "content": "A room."})
    write_chat(tmp_path / "one.jsonl", "Hello.", "Good day.")
    write_chat(tmp_path / "two.jsonl", "Come back.", "No.", character="Pim")

    def rows(*options):
        return cli("check", "Inn.json", "--json", "--tokenizer", "estimate", *options).json

    assert [row["fixes"] for row in rows()] == [["Remove “back”"]]
    assert rows("--chat", "one.jsonl") == []
    both = rows("--chat", "one.jsonl", "--chat", "two.jsonl")
    assert [row["rule"] for row in both] == ["own-name-key", "common-word-key"]
    assert all("1 of 4 messages" in row["message"] for row in both)
    assert cli("check", "Inn.json", "--chat", "absent.jsonl").code == 2
