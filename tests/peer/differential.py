"""Compares the engine with the real SillyTavern. Not one of the ordinary tests; see docs/sillytavern.md."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from itertools import zip_longest
from pathlib import Path

from studio.tokens.catalog import is_available
from studio.tokens.install import set_install_folder
from tests.hosts.generated import Generator
from tests.hosts.generated_plays import PlayGenerator
from tests.hosts.played import as_recorded, play
from tests.support.paths import PEER, PEER_INSTALL


def generated(first, count):
    for seed in range(first, first + count):
        scenario = Generator(seed).scenario(most_entries=150 if seed % 50 == 0 else 10)
        yield scenario if is_available(scenario["tokenizer"]) else {**scenario, "tokenizer": "estimate"}


def chats_about(path, count):
    """A World Info file against made-up chats that mention its keys."""
    data = json.loads(path.read_text(encoding="utf-8-sig"))
    entries = data["entries"].values() if isinstance(data["entries"], dict) else data["entries"]
    keys = [
        str(key) for entry in entries for name in ("key", "keysecondary") for key in entry.get(name) or []
    ]
    for seed, scenario in enumerate(generated(1, count)):
        rng = random.Random(seed)
        for message in scenario["chat"]:
            message["mes"] += " " + ", ".join(rng.sample(keys, min(len(keys), rng.randint(0, 3))))
        book = {"name": path.stem, "tier": "global", "data": data}
        context = rng.choice([2048, 8192, 32768])
        yield {**scenario, "name": f"{path.stem} {seed}", "books": [book], "max_context": context}


def ask_peer(command, scenarios):
    """A generation that fails ends the peer, so it is started again for the rest."""
    scenarios, answers = list(scenarios), []
    with tempfile.TemporaryDirectory() as folder:
        questions = Path(folder, "scenarios.jsonl")
        while left := scenarios[len(answers) :]:
            questions.write_text("".join(json.dumps(each) + "\n" for each in left), encoding="ascii")
            printed = subprocess.run([PEER, command, questions], check=True, stdout=subprocess.PIPE).stdout
            answers += map(json.loads, printed.splitlines())
    return answers


def agrees(recorded):
    ours = as_recorded(play(recorded), recorded["turns"])
    for our_turn, their_turn in zip_longest(ours, recorded["turns"], fillvalue={}):
        for key in their_turn | our_turn:
            if our_turn.get(key) != their_turn.get(key):
                print(f"{recorded['name']}, after {their_turn.get('messages')} messages, {key}:")
                print(f"  ours   {our_turn.get(key)!a}\n  theirs {their_turn.get(key)!a}")
                return False
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("books", nargs="*", type=Path, help="World Info files, in place of generated books")
    parser.add_argument("--count", type=int, default=500, help="scenarios, or chats for each book")
    parser.add_argument("--played", action="store_true", help="whole generations, in place of scans")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--record", type=Path, help="keep SillyTavern's answers in this file")
    options = parser.parse_args()
    about_books = [scenario for path in options.books for scenario in chats_about(path, options.count)]
    if options.played:
        seeds = range(options.first_seed, options.first_seed + options.count)
        answers = ask_peer("play", (PlayGenerator(seed).scenario() for seed in seeds))
    else:
        answers = ask_peer("scan", about_books or generated(options.first_seed, options.count))
    set_install_folder(PEER_INSTALL)
    if options.record:
        options.record.write_text("".join(json.dumps(each) + "\n" for each in answers), encoding="ascii")
    answered = [each for each in answers if "error" not in each]
    agreed = sum(map(agrees, answered))
    turns = sum(len(each["turns"]) for each in answered)
    print(f"{agreed} of {len(answered)} scenarios agree ({turns} turns).")
    print(f"SillyTavern itself failed on {len(answers) - len(answered)} more.")
    return agreed != len(answered)


if __name__ == "__main__":
    sys.exit(main())
