"""Tries a built bundle as a new user would, offline: python packaging/bundle/smoke.py PROGRAM"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

_BOOK = {"entries": {"0": {"uid": 0, "key": ["heron"], "comment": "Heron", "content": "A grey bird."}}}
_CHAT = (
    {"user_name": "Ada", "character_name": "Bo", "chat_metadata": {}},
    {"name": "Ada", "is_user": True, "mes": "Is that a heron?"},
    {"name": "Bo", "is_user": False, "mes": "It is."},
)


class SmokeTestError(Exception):
    """Its text says what the program failed to do."""


def smoke_test(program: Sequence[str | Path], vocabularies: Sequence[str] = ()) -> None:
    with tempfile.TemporaryDirectory() as folder:
        trial = _Trial(program, Path(folder))
        trial.try_commands(vocabularies)
        trial.try_word_lists_and_readers()
        trial.try_window()


class _Trial:
    def __init__(self, program: Sequence[str | Path], folder: Path) -> None:
        self._program, self._folder = program, folder
        self._environment = {
            **os.environ,
            "LORE_STUDIO_HOME": str(folder / "home"),
            "LORE_STUDIO_OFFLINE": "1",
            # With no cache to fall back on, a vocabulary can only come from the bundle.
            "HF_HUB_CACHE": str(folder / "hub"),
            "TIKTOKEN_CACHE_DIR": "",
            "DATA_GYM_CACHE_DIR": "",
        }
        if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            self._environment["QT_QPA_PLATFORM"] = "offscreen"

    def try_commands(self, vocabularies: Sequence[str]) -> None:
        (self._folder / "birds.json").write_text(json.dumps(_BOOK))
        (self._folder / "chat.jsonl").write_text("\n".join(map(json.dumps, _CHAT)))
        self._run("convert", "birds.json", "birds.lore", "--to", "project")
        problems = self._json("check", "birds.lore")
        _expect(isinstance(problems, list), "convert makes a project, and check reads it")
        for name in ("estimate", *vocabularies):
            replay = self._json("simulate", "birds.lore", "--chat", "chat.jsonl", "--tokenizer", name)
            _expect(replay["turns"][0]["fired"] == ["birds.0"], f"simulate fires the entry, with {name}")

    def try_word_lists_and_readers(self) -> None:
        """These need data files or late imports, which a bundle may lack."""
        (self._folder / "notes.html").write_text("<h1>Heron</h1><p>Grey.</p><h1>Otter</h1><p>Brown.</p>")
        _expect("Otter" in self._run("list", "notes.html").stdout, "list reads a document")
        (hits,) = self._json("recall", "chat.jsonl", "--for", "herons")
        _expect(hits[0]["message"] == 1, "recall stems words")
        (self._folder / "wish.jsonl").write_text('{"messages": 1, "entry": "birds.0", "fires": false}')
        wishes = ("--chat", "chat.jsonl", "--expect", "wish.jsonl", "--tokenizer", "estimate")
        self._run("tune", "birds.json", *wishes, "--out", "tuned.json")
        _expect((self._folder / "tuned.json").is_file(), "tune meets an expectation")

    def try_window(self) -> None:
        report = self._folder / "window.json"
        complaints = self._run(LORE_STUDIO_SMOKE_REPORT=str(report)).stderr
        if not report.exists() or "Traceback" in complaints:
            raise SmokeTestError(f"The window did not run cleanly:\n{complaints}")
        found = json.loads(report.read_text(encoding="utf-8"))
        if "error" in found:
            raise SmokeTestError(f"In the window: {found['error']}")
        _expect(found["turns"] > 0, f"the window replays the sample ({found['turns']} turns)")
        _expect(bool(found["handbook"]), "it shows the handbook")
        _expect(bool(found["manual"]), "it shows the manual")
        _expect(found["has_icons"], "it has its icons")
        _expect({"png", "jpeg", "webp", "svg"} <= set(found["pictures"]), "it reads pictures")
        _expect(bool(found["keyrings"]), "it has the keychain's back ends")

    def _json(self, *arguments: str) -> Any:
        return json.loads(self._run(*arguments, "--json").stdout)

    def _run(self, *arguments: str, **variables: str) -> subprocess.CompletedProcess[str]:
        result = subprocess.run(
            [*self._program, *arguments],
            cwd=self._folder,
            env=self._environment | variables,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=180,
        )
        if result.returncode:
            what = " ".join(arguments) or "The window"
            raise SmokeTestError(f"{what} ended with status {result.returncode}:\n{result.stderr}")
        return result


def _expect(is_so: bool, claim: str) -> None:
    if not is_so:
        raise SmokeTestError(f"It is not so that {claim}.")
    print(f"ok: {claim}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        smoke_test([Path(sys.argv[1]).resolve()])
    except (SmokeTestError, OSError, subprocess.TimeoutExpired) as error:
        sys.exit(f"The smoke test failed. {error}")
