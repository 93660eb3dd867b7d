import json
import re
from pathlib import Path

import pytest

from tests.support.terva_folders import (
    card_with,
    files_in,
    lore,
    put,
    put_recording,
    recorded_part,
    recorded_turns,
    recordings,
)

CHAT = "\n".join(
    json.dumps(line)
    for line in (
        {"user_name": "Rowan", "character_name": "Maren"},
        {"name": "Rowan", "is_user": True, "mes": "wreck"},
    )
)


def test_a_workspace_is_simulated_listed_and_stored(cli, tmp_path):
    files = {"ships/verity.md": lore("She sank", keys=["wreck"]), "terms.md": lore("Be brief", constant=True)}
    put(put(tmp_path, {"chat.jsonl": CHAT}) / "harbor/.terva/lore", files)
    simulate = ("simulate", "harbor", "--chat", "chat.jsonl", "--host", "terva")
    result = cli(*simulate, "--json").json
    turn = result["turns"][0]
    assert (result["tokenizer"], turn["fired"]) == ("terva-estimate", ["terms.md", "ships/verity.md"])
    assert turn["prompt"] == {"prefix": "<lore>\nBe brief\n</lore>", "tail": "<lore>\nShe sank\n</lore>"}
    assert cli(*simulate, "--json", "--untrusted").json["turns"][0]["fired"] == []
    listed = cli("list", "harbor", "--json", "--tokenizer", "estimate").json
    assert {(each["book"], *each["tiers"]) for each in listed} == {("harbor", "project")}

    assert cli("convert", "harbor", "p.lore", "--to", "project").code == 0
    stored = cli("simulate", "p.lore", *simulate[2:], "--budget", "9").out
    assert "≈2 of 9 tokens in the tail, ≈2 in the cached prefix" in stored
    assert cli("convert", "p.lore", "out", "--to", "terva").code == 0
    assert files_in(Path("out")) == files_in(Path("harbor/.terva/lore"))
    again = cli("convert", "p.lore", "out", "--to", "terva")
    assert again.code == 2 and "--force" in again.err
    assert cli("convert", "p.lore", "out", "--to", "terva", "--force").code == 0


def test_a_cards_lore_enters_a_trusted_folder_only_when_asked(cli, tmp_path):
    put(tmp_path, {"card.json": card_with({"keys": ["wreck"]})})
    convert = ("convert", "card.json", "w/.terva/lore", "--to", "terva", "--force")
    refused = cli(*convert)
    assert refused.code == 2 and "--trust-card" in refused.err and not Path("w").exists()
    assert cli(*convert, "--trust-card").code == 0
    assert list(files_in(Path("w/.terva/lore"))) == ["wreck.md"]
    assert cli("convert", "card.json", "elsewhere", "--to", "terva").code == 0


def test_the_count_that_is_named_is_tervas_own(cli, tmp_path):
    put(tmp_path, {"chat.jsonl": CHAT, "lore/verity.md": lore("She sank", keys=["wreck"])})
    result = cli(
        "simulate", "lore", "--chat", "chat.jsonl", "--host", "terva", "--tokenizer", "estimate", "--json"
    )
    assert result.json["tokenizer"] == "terva-estimate"
    assert "terva counts lore in its own way" in result.err


def test_a_lore_folder_goes_by_its_own_name(cli, tmp_path, monkeypatch):
    put(tmp_path, {"lore/verity.md": lore("She sank")})
    assert '"book": "lore"' in cli("check", "lore", "--json", "--host", "terva").out
    monkeypatch.chdir("lore")
    here = cli("list", ".", "--host", "terva", "--json", "--tokenizer", "estimate")
    assert (here.json[0]["book"], here.err[:3]) == ("lore", ".: ")


# Each run starts a process, so the generated ones are left to tests/hosts.
ON_FILES = [each for each in recordings() if re.search("byte order|splitting|anchors|tiers", each["name"])]


@pytest.mark.parametrize("scenario", ON_FILES, ids=lambda scenario: scenario["name"])
def test_a_replay_gives_the_answer_of_tervas_own_engine(cli, tmp_path, scenario):
    books = put_recording(tmp_path, scenario)
    sources = [path if tier == "character" else f"--tier={tier}={path}" for tier, path in books]
    trust = [] if scenario["settings"].get("trusted", True) else ["--untrusted"]
    turns = cli("simulate", *sources, *trust, "--chat", "chat.jsonl", "--host", "terva", "--json").json[
        "turns"
    ]
    assert recorded_part(turns) == recorded_turns(scenario)


@pytest.mark.parametrize("tokenizer", ["o200k_base", "owner/model"])
def test_a_failed_download_stops_neither_a_replay_nor_a_check(cli, tmp_path, tokenizer):
    put(tmp_path, {"chat.jsonl": CHAT, "lore/verity.md": lore("She sank", keys=["wreck"])})
    simulate = ("simulate", "lore", "--chat", "chat.jsonl", "--tokenizer", tokenizer, "--json")
    assert cli(*simulate, "--host", "terva", "--report", "r.html").json["turns"][0]["fired"] == ["verity.md"]
    assert cli("check", "lore", "--tokenizer", tokenizer, "--json").json == []
    assert cli(*simulate).code == 2
