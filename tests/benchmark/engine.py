"""The engine's speed beside SillyTavern's, how it grows, and its memory."""

import copy
import json
import os
import statistics
import subprocess
import tempfile
from itertools import cycle
from pathlib import Path

from studio.analysis.scenarios.reader import scenario_from_json
from studio.hosts.registry import HOSTS
from studio.tokens.install import checked_install, set_install_folder
from studio.worker.client import Worker
from studio.workflows.simulate.jobs import ReplayChat
from tests.benchmark.measuring import RUNS, peak_megabytes, report, scenario
from tests.support.paths import PEER, PEER_INSTALL

# SillyTavern keeps no index, so its time per turn does not depend on the chat's length.
PEER_MESSAGES = 40


def seconds_and_turns(worker, data):
    """Each run reads the scenario anew, so it finds nothing cached by the one before."""
    samples = []
    for _ in range(RUNS):
        overview, seconds = worker.run(ReplayChat(scenario_from_json(data).request))
        samples.append(seconds)
    return statistics.median(samples), len(overview.turns)


def peer_seconds_per_turn(cases):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "short.jsonl"
        path.write_text(
            "\n".join(json.dumps(each | {"chat": each["chat"][:PEER_MESSAGES]}) for each in cases)
        )
        lines = subprocess.run([PEER, "time", path], stdout=subprocess.PIPE, text=True, check=True).stdout
    return [answer["seconds"] / answer["turns"] for answer in map(json.loads, lines.splitlines())]


def against_sillytavern():
    cases = [scenario("1000x2000 cl100k_base", tokenizer=name) for name in ("estimate", "cl100k_base")]
    theirs = peer_seconds_per_turn(cases)
    with Worker() as worker:
        for case, peer in zip(cases, theirs, strict=True):
            seconds, turns = seconds_and_turns(worker, case)
            ours = seconds / turns
            figure = (
                f"{ours * 1000:.2f} ms; SillyTavern {peer * 1000:,.0f} ms; {peer / ours:,.0f} times faster"
            )
            report(f"A turn of 1,000 entries × 2,000 messages, {case['tokenizer']}", figure)


def each_host():
    with Worker() as worker:
        for tokenizer in ("estimate", "cl100k_base"):
            for host in HOSTS:
                case = scenario("1000x2000 cl100k_base", tokenizer=tokenizer, host=host)
                seconds, turns = seconds_and_turns(worker, case)
                what = f"A turn of 1,000 entries × 2,000 messages in {HOSTS[host].label}, {tokenizer}"
                report(what, f"{seconds / turns * 1000:.2f} ms")


def with_state(plain):
    """Adds variables to every twentieth entry, two scripts and a scanned note."""
    data = copy.deepcopy(plain)
    macros = ["{{incvar::visits}}", "{{if .visits}}Seen {{.visits}} times.{{/if}}", "{{setvar::place::here}}"]
    entries = [entry for book in data["books"] for entry in book["data"]["entries"].values()]
    for entry, macro in zip(entries[::20], cycle(macros)):
        entry["content"] += f" {macro}"
    scripts = [
        {"findRegex": r"/\bthe (\w+)/g", "replaceString": "that $1", "placement": [1, 2, 5]},
        {"findRegex": r"/[^.]*\.$/", "replaceString": "", "placement": [2], "minDepth": 1},
    ]
    extensions = {"regex": [each | {"promptOnly": True} for each in scripts], "note": {"allowWIScan": True}}
    note = f"Remember {entries[1]['key'][0]}, and {{{{getvar::place}}}}."
    return data | {"app": {"extension_settings": extensions}, "chat_metadata": {"note_prompt": note}}


def variables_scripts_and_note():
    with Worker() as worker:
        for tokenizer in ("estimate", "cl100k_base"):
            plain = scenario("1000x2000 cl100k_base", tokenizer=tokenizer)
            before, after = (seconds_and_turns(worker, each)[0] for each in (plain, with_state(plain)))
            figure = f"{after / before:.1f} times the time ({before * 1000:,.0f} → {after * 1000:,.0f} ms)"
            report(f"1,000 × 2,000 with variables, two scripts and a note, {tokenizer}", figure)


def model_families():
    """The install is the one that the comparison with SillyTavern makes."""
    set_install_folder(checked_install(PEER_INSTALL))
    with Worker() as worker:
        for name in ("claude", "llama3", "gemma"):
            seconds, turns = seconds_and_turns(worker, scenario("1000x200 cl100k_base", tokenizer=name))
            report(f"A turn of 1,000 entries × 200 messages, {name}", f"{seconds / turns * 1000:.2f} ms")


def growth():
    pairs = {
        "100 → 1,000 entries": (scenario("100x200 estimate"), scenario("1000x200 estimate")),
        "1,000 → 10,000 entries": (
            scenario("1000x2000 cl100k_base", tokenizer="estimate"),
            scenario("10000x2000 estimate"),
        ),
        "200 → 2,000 messages": (scenario("1000x200 cl100k_base"), scenario("1000x2000 cl100k_base")),
    }
    with Worker() as worker:
        for name, cases in pairs.items():
            small, large = (seconds_and_turns(worker, case)[0] for case in cases)
            report(name, f"{large / small:.1f} times the time ({small * 1000:,.0f} → {large * 1000:,.0f} ms)")


def memory():
    with Worker() as worker:
        worker.run(ReplayChat(scenario_from_json(scenario("10000x2000 estimate")).request))
        total = peak_megabytes(worker.pid) + peak_megabytes(os.getpid())
    report("Peak memory of 10,000 entries × 2,000 messages, caller and worker", f"{total:,.0f} MB")
