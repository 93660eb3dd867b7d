"""Runs all-MiniLM-L6-v2 on this machine through ONNX."""

import importlib.util
import os
import shlex
import sys
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from studio.common.atomic import write_atomic
from studio.common.errors import StudioError
from studio.common.locations import cache_folder
from studio.common.progress import Progress
from studio.tokens.download import DownloadError, download_from_hub
from studio.tokens.tokenizer import well_formed

MODEL = "Xenova/all-MiniLM-L6-v2"  # the ONNX build of the sentence-transformers model
FILES = ("tokenizer.json", "onnx/model.onnx")
MEGABYTES = 90
RUNTIME = "onnxruntime>=1.19,<2"  # the `embeddings` extra
_WINDOW, _MOST_WINDOWS = 254, 8  # the model reads 256 tokens, two of them its own marks
_loading = threading.Lock()


def missing_runtime() -> str:
    """Returns advice on installing the runtime, or nothing if it is installed."""
    importlib.invalidate_caches()
    if importlib.util.find_spec("onnxruntime") is not None:
        return ""
    python = f'"{sys.executable}"' if os.name == "nt" and " " in sys.executable else sys.executable
    line = f'{python if os.name == "nt" else shlex.quote(python)} -m pip install "{RUNTIME}"'
    return f"On-device embeddings need the “embeddings” extra. Install it with:\n{line}"


def is_downloaded() -> bool:
    return all(_path(name).is_file() for name in FILES)


def download(progress: Progress) -> None:
    """Downloads those of the model's files that are not here yet."""
    if advice := missing_runtime():
        raise StudioError(advice)
    for name in FILES:
        if not _path(name).is_file():
            try:
                data = download_from_hub(MODEL, name, progress).data
                _path(name).parent.mkdir(parents=True, exist_ok=True)
            except (DownloadError, OSError) as error:
                raise StudioError(f"Could not download {MODEL}: {error}.") from error
            write_atomic(_path(name), data)


def embed(texts: Sequence[str], progress: Progress) -> list[bytes]:
    """Embeds one text at a time, so that no vector depends on its neighbours. It never downloads."""
    if advice := missing_runtime():
        raise StudioError(advice)
    if not is_downloaded():
        raise StudioError(f"{MODEL} has not been downloaded. “Embed the rest” in Memories fetches it.")
    with _loading:
        tokenizer, session = _loaded(*map(_path, FILES))
    vectors = []
    for text in texts:
        progress.check()
        vectors.append(_vector(tokenizer, session, text))
    return vectors


def _path(name: str) -> Path:
    return cache_folder() / "models" / MODEL.replace("/", "--") / Path(name).name


@lru_cache(maxsize=1)
def _loaded(tokenizer_path: Path, model_path: Path) -> tuple[Any, Any]:
    import tokenizers

    try:
        import onnxruntime
    except ImportError as error:
        raise StudioError(f"onnxruntime is installed but does not load ({error}).") from error

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = max((os.cpu_count() or 1) // 2, 1)  # the rest are the window's
    try:
        tokenizer = tokenizers.Tokenizer.from_str(tokenizer_path.read_text(encoding="utf-8")).compile()
        return tokenizer, onnxruntime.InferenceSession(str(model_path), options, ["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no narrower base
        message = f"{model_path.parent}: the model cannot be read. Delete this folder to download it again."
        raise StudioError(message) from error


def _vector(tokenizer: Any, session: Any, text: str) -> bytes:
    """Returns the mean over a text's tokens, read in windows. Of a very long text, only the end counts."""
    import numpy

    first, *ids, last = tokenizer.encode(well_formed(text), padding=None, truncation=None).ids
    ids = ids[-_WINDOW * _MOST_WINDOWS :]
    sums = []
    for start in range(0, max(len(ids), 1), _WINDOW):
        window = numpy.array([[first, *ids[start : start + _WINDOW], last]], dtype=numpy.int64)
        feed = {
            "input_ids": window,
            "attention_mask": numpy.ones_like(window),
            "token_type_ids": numpy.zeros_like(window),
        }
        sums.append(session.run(None, feed)[0][0].sum(axis=0))
    total = numpy.sum(sums, axis=0)
    return bytes((total / numpy.linalg.norm(total)).astype("<f4").tobytes())
