import json

import pytest

EVENTS = """## Setting
Saltmarsh, in the spring.
## Plot Events
- The flood: Mara and Oda fled from Saltmarsh with the help of Captain Bram.
- The ferry: At dusk Oda told Mara about the Tide Court.
- The oath: Mara swore to stay, and then Oda agreed.
"""


def keys_after(cli, tmp_path, summary, *options, entries=()):
    (tmp_path / "summary.md").write_text(summary, encoding="utf-8")
    book = {str(uid): {"uid": uid, "key": [], **each} for uid, each in enumerate(entries)}
    (tmp_path / "book.json").write_text(json.dumps({"entries": book}))
    result = cli(
        "arc", "book.json", "--summary", "summary.md", "--title", "Flood", "--name", "Mara", *options
    )
    assert result.code == 0, result.err
    *_, log = json.loads((tmp_path / "book.json").read_bytes())["entries"].values()
    return {name for name in ("Oda", "Bram", "Saltmarsh") if name in " ".join(log["key"])}, result.out


@pytest.mark.parametrize(
    "state",
    [
        "",
        "## Character State\n- Bram: drowned.\n- **Oda Varn**: limps.\n- Mara: tired.",
        "## Character State\n- Oda now trusts Mara.\n- Bram is missing.",
    ],
)
def test_the_other_speaker_is_no_key(cli, tmp_path, state):
    keys, said = keys_after(cli, tmp_path, EVENTS + state)
    assert keys == {"Bram", "Saltmarsh"}
    assert "seems to be a speaker" in said


@pytest.mark.parametrize(
    "entry",
    [
        {"content": "Bram ({{char}}) sails."},
        {"content": "Tar.", "characterFilter": {"isExclude": False, "names": ["Bram"], "tags": []}},
    ],
)
def test_the_book_knows_better_than_the_count(cli, tmp_path, entry):
    assert keys_after(cli, tmp_path, EVENTS, entries=[entry])[0] == {"Oda", "Saltmarsh"}


def test_whoever_has_arcs_in_the_book_chats_too(cli, tmp_path):
    state = {"content": "Tired.", "comment": "Bram — Established State (cumulative, always-on)"}
    assert keys_after(cli, tmp_path, EVENTS, entries=[state])[0] == {"Saltmarsh"}


def test_nobody_is_guessed_once_somebody_is_named(cli, tmp_path):
    assert keys_after(cli, tmp_path, EVENTS, "--with", "Narrator")[0] == {"Oda", "Bram", "Saltmarsh"}


def test_the_only_other_person_is_no_key(cli, tmp_path):
    events = "- Tom met Mira at the Salt Inn.\n- Mira laughed at him.\n- Mira showed him the Silver Key."
    (tmp_path / "s.md").write_text(f"## Plot Summary\n{events}")
    assert cli("arc", "a.json", "--summary", "s.md", "--title", "T", "--name", "Tom").code == 0
    keys = " ".join(
        key
        for each in json.loads((tmp_path / "a.json").read_bytes())["entries"].values()
        for key in each["key"]
    )
    assert "Salt Inn" in keys and "Mira" not in keys
