"""The part of the smoke test that runs inside the bundle: it looks at the real window, then closes it."""

import asyncio
import importlib.metadata
import json
import pkgutil
import traceback
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtGui import QImageReader
from PySide6.QtWidgets import QApplication

import studio
from studio.ui.handbook.reader import HandbookReader
from studio.ui.help.manual import ManualWindow
from studio.ui.shell.main_window import MainWindow
from studio.ui.theme.icons import app_icon, icon

# Imported when first used, so a bundle that lacks one would still start.
LATE_IMPORTS = (
    "chardet:detect",
    "httpx:Client",
    "huggingface_hub:get_token",
    "huggingface_hub:hf_hub_url",
    "huggingface_hub:try_to_load_from_cache",
    "mammoth:convert_to_html",
    "markdown_it:MarkdownIt",
    "onnxruntime:InferenceSession",
    "PIL.WebPImagePlugin:WebPImageFile",
    "rapidfuzz:fuzz",
    "regress:Regex",
    "ruamel.yaml:YAML",
    "sentencepiece:SentencePieceProcessor",
    "spellchecker:SpellChecker",
    "tokenizers:Tokenizer",
    "truststore:SSLContext",
)
_REPLAY_SECONDS = 60
_running: set[asyncio.Future[None]] = set()


def attach(report: str) -> None:
    start = MainWindow.start

    def start_and_look(self: MainWindow, paths: Sequence[Path] = ()) -> None:
        _running.add(asyncio.ensure_future(_report(self, Path(report))))
        start(self, paths)

    MainWindow.start = start_and_look  # type: ignore[method-assign]


async def _report(window: MainWindow, path: Path) -> None:
    try:
        found = await _look(window)
    except Exception:
        found = {"error": traceback.format_exc()}
    path.write_text(json.dumps(found), encoding="utf-8")
    window.close()
    QApplication.quit()


async def _look(window: MainWindow) -> dict[str, object]:
    await asyncio.sleep(0.1)
    shell = window.shell
    if shell is None:
        return {"error": "The sample did not open."}
    shell.show_workspace("simulate")
    async with asyncio.timeout(_REPLAY_SECONDS):
        while not shell.engine.replays.overview.turns:
            await asyncio.sleep(0.1)
    turns = len(shell.engine.replays.overview.turns)
    for tab in range(shell.tabs.count()):
        shell.tabs.setCurrentIndex(tab)
        await asyncio.sleep(0.3)
    handbook = HandbookReader(window)
    handbook.show()
    _import_everything()
    return {
        "turns": turns,
        "handbook": handbook.preview.toPlainText(),
        "manual": ManualWindow(window).page.toPlainText(),
        "has_icons": not any(each.pixmap(32).isNull() for each in (app_icon(), icon("books"))),
        "pictures": [bytes(name.data()).decode() for name in QImageReader.supportedImageFormats()],
        "keyrings": [
            each.load().__name__ for each in importlib.metadata.entry_points(group="keyring.backends")
        ],
    }


def _import_everything() -> None:
    for module in pkgutil.walk_packages(studio.__path__, "studio."):
        if not module.name.endswith("migrations.env"):  # only Alembic can run it
            importlib.import_module(module.name)
    for name in LATE_IMPORTS:
        pkgutil.resolve_name(name)
