"""What the command line takes to refuse a file beyond each limit, and to open the largest real ones."""

import json
import os
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

from studio.formats.io import files, json_text, png
from tests.benchmark.measuring import report
from tests.formats.making import EVERYTHING, card, card_entry, picture_with, text_chunk

MOST_SECONDS, MOST_MEGABYTES = 2, 300
TEXT = "The mill grinds salt, and the tide turns its wheel. " * 6
# A child starts with its parent's peak memory, so a small process stands between this one and the command.
METER = """
import resource, subprocess, sys
code = subprocess.run(sys.argv[1:]).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(code, used.ru_maxrss, used.ru_utime + used.ru_stime)
"""


def _book(size, entry):
    entries = {str(uid): entry | {"uid": uid, "content": f"{uid} {TEXT}"} for uid in range(size)}
    return json.dumps({"entries": entries}).encode()


def _sheet(size):
    rows = (f'Mill {row},"mill{row}, dam","{row} {TEXT}",Works {row % 50},100\n' for row in range(size))
    return ("Title,Keys,Text,Folder,Order\n" + "".join(rows)).encode()


def _aliases():
    levels = "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))
    return f"---\nkeys: [mill]\na0: &a0 salt\n{levels}---\nSalt.".encode()


def _bomb():
    packed = zlib.compress(bytes(files.MAX_UNPACKED_BYTES + 10_000))
    return picture_with(*(png.make_chunk(b"zTXt", key + b"\0\0" + packed) for key in (b"ccv3", b"chara")))


def _large_card():
    pixels = png.make_chunk(b"paDd", os.urandom(25_000_000))
    entries = [card_entry(content=f"{row} {TEXT * 6}") for row in range(10_000)]
    return picture_with(pixels, text_chunk("chara", card(*entries)))


BEYOND = {
    "file size": ("a.json", lambda: bytes(files.MAX_BYTES + 1)),
    "unpacked PNG text": ("a.png", _bomb),
    "PNG chunks": ("a.png", lambda: picture_with(png.make_chunk(b"tEXt", b"a\0b") * 2_000_000)),
    "JSON nesting": ("a.json", lambda: b"[" * 1_000_000),
    "JSON objects": ("a.json", lambda: b"[" + b"{}," * json_text.MAX_CONTAINERS + b"{}]"),
    "JSON values": ("a.json", lambda: b'{"a": [' + b"0," * (json_text.MAX_VALUES + 1) + b"0]}"),
    "entries": ("a.json", lambda: _book(files.MAX_ENTRIES + 1, {"key": ["mill"], "order": 100})),
    "table rows": ("a.csv", lambda: _sheet(files.MAX_ENTRIES + 1)),
    "table columns": ("a.csv", lambda: b"Keys,Text\n" + b"a," * 10_000_000),
    "folder nesting": ("a.csv", lambda: b"Keys,Text,Folder\na,b," + b"a/" * 1_000_000),
    "chat lines": ("a.txt", lambda: b"Rue: Hi\nAda: Yes?\n" * files.MAX_LINES),
    "YAML aliases": ("lore/a.md", _aliases),
}
WITHIN = {
    "a card": ("a.png", _large_card),
    "50,000 entries of World Info": ("a.json", lambda: _book(50_000, EVERYTHING)),
    "50,000 rows of CSV": ("a.csv", lambda: _sheet(50_000)),
}


def _run(name, data, command):
    """Linux only. The exit code, what was said, the cost, whether it is too high, and if OUT exists."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(data)
        verb, *options = command
        line = [
            sys.executable,
            "-c",
            METER,
            sys.executable,
            "-m",
            "studio",
            verb,
            Path(name).parts[0],
            *options,
        ]
        started = time.perf_counter()
        done = subprocess.run(line, cwd=folder, capture_output=True, text=True, check=True)
        seconds = time.perf_counter() - started
        code, kilobytes, busy = map(float, done.stdout.splitlines()[-1].split())
        cost = f"{seconds:.1f} s ({busy:.1f} s of processor), {kilobytes / 1024:.0f} MB"
        is_over = seconds > MOST_SECONDS or kilobytes / 1024 > MOST_MEGABYTES
        return code, done.stderr, cost, is_over, Path(folder, "out.json").exists()


def refusing():
    for what, (name, make) in BEYOND.items():
        data = make()
        code, said, cost, is_over, wrote = _run(name, data, ("convert", "out.json", "--to", "world-info"))
        assert "limit" in said or "alias" in said, said
        assert (code, wrote) == (2, False), said
        report(f"Refusing: {what} ({len(data) / 1e6:.1f} MB)", cost + ", OVER THE TARGET" * is_over)


def opening():
    for what, (name, make) in WITHIN.items():
        data = make()
        code, said, cost, _, _ = _run(name, data, ("list", "--tokenizer", "estimate"))
        assert code == 0, said
        report(f"Listing {what} ({len(data) / 1e6:.0f} MB)", cost)
