"""Finds tokenizers by name. Only the `fetch_` functions use the network.

A name is one of tiktoken's encodings, a model family, an estimate, the path of a tokenizer.json or .tiktoken
file, or a Hugging Face model. The empty name stands for the best one at hand.
"""

import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from studio.common.progress import Progress
from studio.tokens.download import is_offline
from studio.tokens.encodings import ENCODINGS
from studio.tokens.families import FAMILIES
from studio.tokens.json_sources import FILE_NAME, HubSource, JsonFileSource
from studio.tokens.source import TokenizerSource, VocabularyMissing, vocabulary_folder
from studio.tokens.tiktoken_sources import EncodingSource, TiktokenFileSource
from studio.tokens.tokenizer import SillyTavernEstimate, TervaEstimate, Tokenizer

KNOWN_TOKENIZERS = {
    "o200k_base": "GPT-4o and later. The best guess for most recent models.",
    "cl100k_base": "GPT-4 and GPT-3.5.",
    "gpt2": "GPT-2 and GPT-3. It counts many tokens for other languages than English.",
    "p50k_base": "Codex and text-davinci-003.",
    **{name: family.description for name, family in FAMILIES.items()},
    "estimate": "SillyTavern’s guess of 3.35 bytes a token. Needs no download.",
    "terva-estimate": "terva’s guess of 4 bytes a token. Needs no download.",
}
RETRY_SECONDS = 6 * 60 * 60

_BEST_FIRST = ("o200k_base", "gpt2")
_ESTIMATES = {each.name: each for each in (SillyTavernEstimate(), TervaEstimate())}
_ESTIMATE_LABELS = {
    SillyTavernEstimate.name: "SillyTavern’s estimate",
    TervaEstimate.name: "terva’s estimate",
}
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


def load_tokenizer(name: str) -> Tokenizer:
    """Returns the tokenizer, which is loaded only once, or raises VocabularyMissing."""
    return _source(name).load()


def is_available(name: str) -> bool:
    return _source(name).is_available()


def is_estimate(name: str) -> bool:
    return (name or best_available()) in _ESTIMATES


def display_name(name: str) -> str:
    name = name or best_available()
    source = _source(name)
    if isinstance(source, JsonFileSource | TiktokenFileSource):
        # Nearly every such file has the same name; its folder tells them apart.
        return "/".join(source.path.parts[-2:]) if source.path.name == FILE_NAME else source.path.name
    return _ESTIMATE_LABELS.get(name, name)


def stand_in_notice(name: str) -> str:
    """Returns a sentence if another family counts in this one's place, as it does in the install."""
    if name not in FAMILIES or (counting := FAMILIES[name].counting().name) == name:
        return ""
    return f"SillyTavern has not downloaded the vocabulary of {name}, so {counting} counts, as it does there."


def best_available(like: str = "") -> str:
    """Returns the best tokenizer at hand, or the one whose counts are nearest to those of `like`."""
    return next(filter(is_available, _nearest_first(like)), SillyTavernEstimate.name)


def fetch_vocabulary(name: str, progress: Progress | None = None) -> None:
    """Downloads the vocabulary if it is missing, counting bytes. VocabularyMissing says why it failed."""
    source = _source(name)
    if not source.is_available():
        source.fetch(progress or Progress())


def fetch_best(progress: Progress | None = None, like: str = "") -> str:
    """Returns the name of the best tokenizer that is here or can be downloaded. It raises only Cancelled."""
    for name in _nearest_first(like):
        if is_available(name):
            return name
        if is_offline() or _failed_lately(name):
            continue
        try:
            fetch_vocabulary(name, progress)
        except VocabularyMissing:
            _note_failure(name)
        else:
            return name
    return SillyTavernEstimate.name


def _nearest_first(like: str) -> tuple[str, ...]:
    if not like:
        return _BEST_FIRST
    is_small = FAMILIES[like].is_small if like in FAMILIES else like == "gpt2"
    order = ("gpt2", "cl100k_base", "o200k_base") if is_small else ("cl100k_base", "o200k_base", "gpt2")
    return tuple(name for name in order if name != like)


def _failure_marker(name: str) -> Path:
    return vocabulary_folder() / f"{name}.failed"


def _failed_lately(name: str) -> bool:
    try:
        return abs(time.time() - _failure_marker(name).stat().st_mtime) < RETRY_SECONDS
    except OSError:
        return False


def _note_failure(name: str) -> None:
    with suppress(OSError):  # without the note, the only harm is another try
        vocabulary_folder().mkdir(parents=True, exist_ok=True)
        _failure_marker(name).touch()


@dataclass(frozen=True)
class _EstimateSource(TokenizerSource):
    estimate: Tokenizer

    def is_available(self) -> bool:
        return True

    def load(self) -> Tokenizer:
        return self.estimate


@dataclass(frozen=True)
class _UnknownSource(TokenizerSource):
    name: str

    def is_available(self) -> bool:
        return False

    def load(self) -> Tokenizer:
        known = ", ".join(KNOWN_TOKENIZERS)
        raise VocabularyMissing(
            f"There is no tokenizer called “{self.name}”. Use one of {known}, "
            f"the path of a {FILE_NAME}, or a Hugging Face model’s name (owner/model)."
        )


def _source(name: str) -> TokenizerSource:
    name = name or best_available()
    if name in _ESTIMATES:
        return _EstimateSource(_ESTIMATES[name])
    if name in ENCODINGS:
        return EncodingSource(name, ENCODINGS[name])
    if name in FAMILIES:
        return FAMILIES[name]
    # os.path does not raise for an unknown user or an impossible name, as pathlib does.
    path = Path(os.path.expanduser(name))  # noqa: PTH111
    if path.suffix.lower() == ".tiktoken":
        return TiktokenFileSource(name, path)
    if path.suffix.lower() == ".json" or os.path.isfile(path):  # noqa: PTH113
        return JsonFileSource(name, path)
    if os.path.isdir(path):  # noqa: PTH112
        return JsonFileSource(name, path / FILE_NAME)
    return HubSource(name) if _HUB_NAME.fullmatch(name) else _UnknownSource(name)
