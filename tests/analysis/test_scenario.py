import gzip
import json

import pytest

from studio.analysis.scenarios.reader import read_scenarios
from studio.common.errors import StudioError
from studio.hosts.registry import run_replay
from tests.hosts.building import answer_of, scenario_of

SCENARIO = scenario_of([{"key": ["灯台"], "content": "A\u2028light."}], ["灯台"])
LINE = json.dumps(SCENARIO, ensure_ascii=False)


def read(tmp_path, data):
    path = tmp_path / "cases.jsonl"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return list(read_scenarios(path))


def with_entries(entries):
    return {**SCENARIO, "books": [{"name": "Harbor", "tier": "global", "data": {"entries": entries}}]}


@pytest.mark.parametrize(
    "data",
    [
        f"{LINE}\n{LINE}",
        f"\ufeff{LINE}\r\n\r\n  \r\n{LINE}\r\n",
        f"{LINE}\r\n{LINE}\r\n".encode("utf-16"),
        gzip.compress(f"\ufeff{LINE}\n{LINE}\n".encode()),
    ],
    ids=["plain", "BOM, CRLF and blank lines", "UTF-16", "gzip"],
)
def test_reads_files_as_they_are_saved(tmp_path, data):
    scenarios = read(tmp_path, data)
    assert [scenario.name for scenario in scenarios] == ["made up"] * 2
    for scenario in scenarios:
        assert answer_of(run_replay(scenario.request))[0]["prompt"] == {"before_char": "A\u2028light."}


def test_repairs_nothing(tmp_path):
    entries = {"5": {"uid": "7.1", "keys": ["mill"], "key": "mill, dam", "probability": None, "order": "9"}}
    [scenario] = read(tmp_path, json.dumps(with_entries(entries)))
    [entry] = scenario.request.books[0].lorebook.entries
    assert (entry.uid, entry.map_key) == ("7.1", "5")
    assert entry.values == {"keys": None, "probability": None, "order": "9"}


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ([], "must be an object"),
        ({"entries": {}}, "no “books”"),
        ({**SCENARIO, "chat": ["hello"]}, "each item of “chat”"),
        ({**SCENARIO, "chat": [{"mes": 3}]}, "“mes” must be text"),
        ({**SCENARIO, "roll": 2}, "“roll” must be"),
        ({**SCENARIO, "max_context": float("inf")}, "not a JSON number"),
        ({**SCENARIO, "settings": {"world_info_depth": "deep"}}, "“world_info_depth” must be a number"),
        (
            {**SCENARIO, "books": [{"name": "A", "tier": "local", "data": {"entries": {}}}]},
            "tier of the book “A”",
        ),
        (with_entries(None), "no “entries”"),
        (with_entries({"0": None}), "entry 0 of the book “Harbor”"),
        (with_entries({"0": {"content": 12}}), "“content” in entry 0"),
    ],
)
def test_names_the_line_and_the_cause(tmp_path, bad, cause):
    with pytest.raises(StudioError, match=rf"cases\.jsonl, line 3: .*{cause}"):
        read(tmp_path, f"{LINE}\n\n{json.dumps(bad)}\n")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (json.dumps(SCENARIO, indent=1), "line 1: it is not valid JSON"),
        ("\n", "has no scenarios"),
        (b"\0\1\2\3" * 9 + b"\xff", "not text"),
        (gzip.compress(LINE.encode())[:-20], "incomplete gzip"),
    ],
    ids=["indented", "empty", "binary", "cut short"],
)
def test_names_the_file_and_the_cause(tmp_path, data, cause):
    with pytest.raises(StudioError, match=rf"cases\.jsonl.*{cause}"):
        read(tmp_path, data)


def test_names_a_missing_file(tmp_path):
    with pytest.raises(StudioError, match=r"gone\.jsonl cannot be read"):
        list(read_scenarios(tmp_path / "gone.jsonl"))
