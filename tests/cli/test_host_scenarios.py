"""Scenarios that name their host, through the command line."""

import gzip
import json
import subprocess
import sys

import pytest

from studio.analysis.scenarios.reader import scenario_from_json
from studio.formats.codec import FormatError
from studio.hosts.registry import HOSTS
from studio.lore.profile import DEFAULT_HOST
from tests.support.paths import ROOT
from tests.support.terva_folders import recorded_part


@pytest.mark.usefixtures("vocabularies")
@pytest.mark.parametrize("host", [name for name in HOSTS if name != DEFAULT_HOST])
def test_every_recording_is_answered_and_a_refused_one_stops_no_other(host):
    path = ROOT / f"tests/hosts/conformance/{host}.jsonl.gz"
    recorded = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
    command = [sys.executable, "-m", "studio", "simulate", "--scenarios", path, "--json"]
    printed = subprocess.run(command, capture_output=True, check=True, cwd=ROOT).stdout
    answers = [json.loads(line) for line in printed.splitlines()]
    for answer, scenario in zip(answers, recorded, strict=True):
        assert answer.get("refused") == scenario.get("refused"), scenario["name"]
        assert recorded_part(answer["turns"]) == recorded_part(scenario["turns"]), scenario["name"]


@pytest.mark.parametrize(
    ("book", "cause"),
    [
        ({"format": "scroll", "data": {}}, "must be terva or card"),
        ({"format": "terva", "data": {"a.md": 1}}, "must map paths to texts"),
        ({"format": "terva", "data": {"../a.md": ""}}, "no path inside"),
        ({"format": "terva", "data": {"a": "", "a/b.md": ""}}, "cannot be a file"),
    ],
)
def test_a_faulty_book_is_named(book, cause):
    with pytest.raises(FormatError, match=cause):
        scenario_from_json({"host": "terva", "chat": [], "books": [{"name": "B", "tier": "project", **book}]})
