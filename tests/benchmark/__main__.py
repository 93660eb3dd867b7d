"""`python -m tests.benchmark [PART…]` prints the figures of docs/performance.md."""

import subprocess
import sys
from importlib import import_module

PARTS = (
    "starting.launching",
    "engine.against_sillytavern",
    "engine.each_host",
    "engine.variables_scripts_and_note",
    "engine.model_families",
    "engine.growth",
    "engine.memory",
    "simulating.after_an_edit",
    "simulating.drawing_the_map",
    "travelling.on_every_host",
    "tuning.mending_damage",
    "tuning.twenty_failing",
    "mapping.link_finding",
    "mapping.a_thousand_nodes",
    "mapping.ten_thousand_nodes",
    "mapping.typing_beside_key_tools",
    "authoring.at_ten_thousand_entries",
    "checking.a_full_check",
    "growing.on_the_command_line",
    "growing.a_long_chat",
    "growing.in_the_window",
    "limits.refusing",
    "limits.opening",
    "importing.two_thousand_notes",
    "keeping.history_and_merging",
    "recalling.ten_thousand_memories",
    "ledger.sliding",
    "prose.labelled_slips",
    "prose.five_thousand_messages",
    "reading.scrolling_and_accepting",
    "layering.a_thousand_turns",
)


def main(wanted):
    chosen = [part for part in PARTS if not wanted or any(word in part for word in wanted)]
    if len(chosen) == 1:
        module, function = chosen[0].split(".")
        getattr(import_module(f"tests.benchmark.{module}"), function)()
        return
    for part in chosen:  # a process each, so that no part's memory or caches count for another
        subprocess.run([sys.executable, "-m", "tests.benchmark", part], check=True)


if __name__ == "__main__":
    main(sys.argv[1:])
