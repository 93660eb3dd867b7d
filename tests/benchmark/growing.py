"""What ten times the input costs, for the shapes of lore in which a cost could grow with its square."""

import asyncio
import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmark.measuring import peak_megabytes, report
from tests.support.paths import ROOT

HUGE = ("--budget", "100000000")
TERVA = ("--host", "terva")


def entry(number, keys, text, **more):
    return {
        "uid": number,
        "key": keys,
        "comment": f"Entry {number}",
        "content": text,
        "order": 100,
        "position": 0,
    } | more


def sharing(n):
    return [[entry(i, ["harbor"], f"The harbor has berth {i}.") for i in range(n)]]


def sharing_with_secondary_keys(n):
    more = ({"keysecondary": [f"berth{i}"], "selective": True, "selectiveLogic": i % 4} for i in range(n))
    return [[entry(i, ["harbor"], f"The harbor has berth{i}.", **each) for i, each in enumerate(more)]]


def named_by_all(n):
    return [
        [
            entry(i, ["quay" if i % 2 else "harbor"], f"Berth {i}." if i % 2 else f"Quay {i}.")
            for i in range(n)
        ]
    ]


def all_alike(n):
    return [
        [entry(i, ["harbor"], "The harbor.", comment="Harbor", group="ports" * (i % 2)) for i in range(n)]
    ]


def chain(n, ending="", key="link{}", **more):
    keys = (["harbor"] if i == 0 else [key.format(i)] for i in range(n))
    return [[entry(i, each, f"See link{i + 1} next.{ending}", **more) for i, each in enumerate(keys)]]


def reversed_chain(n):
    """With a line break after each text, a group for each entry, and as many entries that stay blocked."""
    links = [each | {"order": each["uid"], "group": f"g{each['uid']}"} for each in chain(n // 2, "\n")[0]]
    blocked = (
        entry(n + i, ["harbor"], f"Shut {i}.", keysecondary=[f"no{i}"], selective=True) for i in range(n // 2)
    )
    return [[*reversed(links), *blocked]]


def regex_chain(n):
    return chain(n, key=r"/\blink{}\b/i")


def always_on(n):
    return [[entry(i, [], f"Law {i} holds on the river.", constant=True) for i in range(n)]]


def files(n):
    return [
        [entry(i, [f"place{book}x{i}"], f"Place {i} of book {book}.", constant=i == 4) for i in range(5)]
        for book in range(n)
    ]


def equal_files(n):
    return [[entry(i, ["harbor", f"place{i}"], f"The harbor’s place {i}.") for i in range(5)]] * n


def equal_cards(n):
    entries = [
        {"keys": ["harbor"], "content": f"The harbor’s place {i}.", "enabled": True, "constant": i == 4}
        for i in range(5)
    ]
    books = ({"name": f"Pilot {number}", "character_book": {"entries": entries}} for number in range(n))
    return [{"spec": "chara_card_v2", "spec_version": "2.0", "data": data} for data in books]


def runaways(n):
    sound = [entry(n, [r"/\bharbou?r\b/i"], "Sound."), entry(n + 1, ["/(har|bor)+ /"], "Sound too.")]
    return [[*(entry(i, [f"/(a+)+$|never{i}/"], f"Trap {i}.") for i in range(n)), *sound]]


SIMULATE = ("simulate", "--chat", "chat.jsonl")
REPORT = ("--report", "report.html")
# A shape, its sizes, and the commands.
CASES = (
    (sharing, (200, 2000, 20000), [("check",)]),
    (files, (100, 1000, 10000), [("check",)]),
    (chain, (100, 1000, 10000), [(*SIMULATE, *HUGE)]),
    (always_on, (300, 3000, 30000), [SIMULATE]),
    (sharing, (400, 4000), [("check", "--json", *TERVA), (*SIMULATE, *HUGE), (*SIMULATE, *TERVA, "--json")]),
    (sharing_with_secondary_keys, (400, 4000), [("check",), (*SIMULATE, *HUGE)]),
    (named_by_all, (400, 4000), [("check",), (*SIMULATE, *HUGE), (*SIMULATE, *TERVA)]),
    (all_alike, (400, 4000), [("check",), ("list",), (*SIMULATE, "--json")]),
    (files, (400, 4000), [("check", *TERVA), ("list",), SIMULATE]),
    (equal_files, (200, 2000), [("check", "--json")]),
    (equal_cards, (200, 2000), [("check",), ("check", *TERVA)]),
    (chain, (500, 5000), [(*SIMULATE, *HUGE, "--json", "--report", "report.csv"), ("check",)]),
    (reversed_chain, (500, 5000), [(*SIMULATE, *HUGE)]),
    (regex_chain, (500, 5000), [(*SIMULATE, *HUGE)]),
    (always_on, (500, 5000), [(*SIMULATE, *HUGE, "--json"), (*SIMULATE, *REPORT), ("check",)]),
    (runaways, (50, 500, 5000), [SIMULATE, ("check",)]),
)
IN_THE_WINDOW = (
    (sharing, (200, 2000)),
    (files, (200, 2000)),
    (chain, (1000, 10000)),
    (always_on, (1000, 10000)),
    (runaways, (50, 500)),
)


def chat(messages=20):
    lines = [
        {"name": "Rowan", "is_user": True, "mes": f"The harbor {'a' * 40}!"},
        {"name": "Maren", "mes": "Yes."},
    ]
    return lines * (messages // 2)


def write(folder, books, messages=20):
    """Every book has the same name. Returns their paths."""
    lines = [{"user_name": "Rowan", "character_name": "Maren"}, *chat(messages)]
    (folder / "chat.jsonl").write_text("\n".join(map(json.dumps, lines)))
    for number, book in enumerate(books):
        (folder / str(number)).mkdir()
        data = book if isinstance(book, dict) else {"entries": {str(each["uid"]): each for each in book}}
        (folder / str(number) / "b.json").write_text(json.dumps(data))
    return [f"{number}/b.json" for number in range(len(books))]


def cost(books, arguments, messages=20):
    """CPU seconds of the command and its worker, and the sum of their peaks in MB."""
    with tempfile.TemporaryDirectory() as folder:
        paths = write(Path(folder), books, messages)
        command = [sys.executable, "-m", __spec__.name, *arguments, *paths, "--tokenizer", "cl100k_base"]
        subprocess.run(command, cwd=folder, capture_output=True, check=True, env=_environment())
        return json.loads((Path(folder) / "cost.json").read_text())


def _environment():
    return os.environ | {"PYTHONPATH": str(ROOT)}


def figures(costs):
    return "; ".join(
        f"{n:,}: {seconds:.1f} s, {megabytes:.0f} MB" for n, (seconds, megabytes) in costs.items()
    )


def on_the_command_line():
    for shape, sizes, commands in CASES:
        for arguments in commands:
            report(
                f"{shape.__name__}: {' '.join(arguments)}",
                figures({n: cost(shape(n), arguments) for n in sizes}),
            )


def a_long_chat():
    for arguments in (SIMULATE, (*SIMULATE, *TERVA), (*SIMULATE, *REPORT)):
        costs = {n: cost(sharing(20), arguments, messages=n) for n in (200, 2000)}
        report(f"messages: {' '.join(arguments)}", figures(costs))


def in_the_window(cases=IN_THE_WINDOW):
    """From opening a project until the replay, its last turn's verdicts and Problems are current."""
    for shape, sizes in cases:
        costs = {}
        for n in sizes:
            with tempfile.TemporaryDirectory() as folder:
                paths = write(Path(folder), shape(n))
                for step in (["project", shape.__name__, *paths], ["window"]):
                    command = [sys.executable, "-m", __spec__.name, *step]
                    subprocess.run(
                        command, cwd=folder, check=True, env=_environment() | {"LORE_STUDIO_HOME": folder}
                    )
                costs[n] = json.loads((Path(folder) / "cost.json").read_text())
        report(f"{shape.__name__}: the window", figures(costs))


def _write_project(shape, paths):
    from studio.lore.profile import Profile
    from studio.project.project import write_project
    from studio.workflows.files.sources import read_sources

    library = read_sources([Path(path) for path in (*paths, "chat.jsonl")]).library
    profile = Profile(tokenizer="cl100k_base", budget=int(HUGE[1]) if shape == "chain" else None)
    write_project(Path("large.lore"), [*library.everything(), profile])


def _open_in_window():
    import qasync
    from PySide6.QtWidgets import QApplication

    from studio.ui.application import GarbageCollector
    from studio.ui.shell.main_window import MainWindow

    async def work():
        window.start([Path("large.lore")])
        engine = window.shell.engine
        for workspace in ("simulate", "problems"):
            window.shell.show_workspace(workspace)
            while not (
                engine.replays.detail and engine.problems.is_current and window.shell.session.tasks.are_idle
            ):
                await asyncio.sleep(0.1)

    app = QApplication([])
    GarbageCollector(app)
    window = MainWindow()
    window.show()
    with qasync.QEventLoop(app) as loop:
        asyncio.set_event_loop(loop)
        loop.run_until_complete(work())
        window.close()


def _measured(arguments):
    from studio.cli import commands

    if arguments == ["window"]:
        _open_in_window()
    elif commands.run(arguments) > 1:
        sys.exit(1)
    own, workers = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    seconds = own.ru_utime + own.ru_stime + workers.ru_utime + workers.ru_stime
    Path("cost.json").write_text(
        json.dumps([seconds, peak_megabytes(os.getpid()) + workers.ru_maxrss / 1024])
    )


if __name__ == "__main__":
    if sys.argv[1] == "project":
        _write_project(sys.argv[2], sys.argv[3:])
    else:
        _measured(sys.argv[1:])
