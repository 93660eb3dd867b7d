"""What the parts of the benchmark share."""

import gzip
import json
import statistics
from functools import cache
from pathlib import Path

SCENARIOS = Path(__file__).with_name("large.jsonl.gz")
RUNS = 7


@cache
def _lines():
    with gzip.open(SCENARIOS, "rt", encoding="utf-8") as file:
        return {json.loads(line)["name"].removeprefix("large "): line for line in file}


def scenario(name, **changes):
    """Named as "ENTRIESxMESSAGES TOKENIZER"."""
    return json.loads(_lines()[name]) | changes


def peak_megabytes(pid):
    """Linux only."""
    status = Path(f"/proc/{pid}/status").read_text()
    return next(int(line.split()[1]) for line in status.splitlines() if line.startswith("VmHWM")) / 1024


def report(what, figure):
    print(f"| {what} | {figure} |", flush=True)


def milliseconds(samples):
    return f"{statistics.median(samples) * 1000:,.0f} ms (worst {max(samples) * 1000:,.0f})"
