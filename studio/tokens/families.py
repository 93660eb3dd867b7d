"""Lists the model families that SillyTavern counts with, and finds each one's file."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from studio.common.progress import Progress
from studio.tokens.download import DownloadError, download_from_hub, store
from studio.tokens.family_counters import FamilyJsonCounter, SentencePieceCounter
from studio.tokens.install import TOKENIZERS, install_folder
from studio.tokens.source import (
    FetchFailed,
    TokenizerSource,
    VocabularyMissing,
    file_version,
    vocabulary_folder,
)
from studio.tokens.tokenizer import Tokenizer

_JSON, _SENTENCEPIECE = ".json", ".model"
_DOWNLOADS = Path("data", "_cache")
_ADVICE = "Name SillyTavern’s folder, with --sillytavern DIR or in the profile’s settings."


@dataclass(frozen=True)
class Family(TokenizerSource):
    name: str
    description: str
    suffix: str
    hub_model: str  # the publisher's, if there is one
    is_shipped: bool = True  # SillyTavern downloads the others when it first needs them
    is_small: bool = False  # its vocabulary is nearer in size to GPT-2's than to GPT-4's

    def is_available(self) -> bool:
        return self.counting()._find() is not None

    def counting(self) -> "Family":
        """Returns the family that really counts: Llama 3, in an install that lacks this one's download."""
        install = install_folder()
        if install and not self.is_shipped and not file_version(self._path_in(install)):
            return FAMILIES["llama3"]
        return self

    def load(self) -> Tokenizer:
        family = self.counting()
        if found := family._find():
            return _counter(family, *found)
        raise VocabularyMissing(f"The vocabulary of {self.name} has not been downloaded. {_ADVICE}")

    def fetch(self, progress: Progress) -> None:
        family = self.counting()
        failure = f"Could not download the vocabulary of {family.name}"
        install = install_folder()
        advice = f"{family._path_in(install)} is missing too. {_ADVICE}" if install else _ADVICE
        if not family.hub_model:
            raise FetchFailed(f"{failure}: its publisher offers none. {advice}")
        try:
            data = download_from_hub(family.hub_model, f"tokenizer{family.suffix}", progress).data
            family.counter_of(data)
        except DownloadError as error:
            raise FetchFailed(f"{failure} from {family.hub_model}: {error}. {advice}") from error
        except ValueError as error:
            raise FetchFailed(f"{failure}: what arrived is not a tokenizer ({error}). {advice}") from error
        store(family._copy, data)

    def counter_of(self, data: bytes) -> Tokenizer:
        return (FamilyJsonCounter if self.suffix == _JSON else SentencePieceCounter)(self.name, data)

    @property
    def _copy(self) -> Path:
        return vocabulary_folder() / f"{self.name}{self.suffix}"

    def _path_in(self, install: Path) -> Path:
        return install / (TOKENIZERS if self.is_shipped else _DOWNLOADS) / f"{self.name}{self.suffix}"

    def _find(self) -> tuple[Path, tuple[int, int]] | None:
        install = install_folder()
        paths = (self._path_in(install), self._copy) if install else (self._copy,)
        return next(((path, version) for path in paths if (version := file_version(path))), None)


def _small(name: str, description: str, hub_model: str) -> Family:
    return Family(name, description, _SENTENCEPIECE, hub_model, is_small=True)


def _downloaded(name: str, description: str, hub_model: str) -> Family:
    return Family(name, description, _JSON, hub_model, is_shipped=False)


FAMILIES = {
    family.name: family
    for family in (
        Family("claude", "Claude, as SillyTavern counts it.", _JSON, ""),
        Family("gemma", "Gemma and Gemini.", _SENTENCEPIECE, "google/gemma-7b"),
        Family("llama3", "Llama 3.", _JSON, "meta-llama/Meta-Llama-3-8B"),
        _small("llama", "Llama 1 and 2.", "meta-llama/Llama-2-7b-hf"),
        _small("mistral", "Mistral and Mixtral.", "mistralai/Mistral-7B-v0.1"),
        _downloaded("nemo", "Mistral Nemo and Pixtral.", "mistralai/Mistral-Nemo-Instruct-2407"),
        _downloaded("deepseek", "DeepSeek.", "deepseek-ai/DeepSeek-V3"),
        _downloaded("qwen2", "Qwen 2 and later.", "Qwen/Qwen2-7B-Instruct"),
        _downloaded("command-r", "Cohere’s Command R.", "CohereLabs/c4ai-command-r-v01"),
        _downloaded("command-a", "Cohere’s Command A.", "CohereLabs/c4ai-command-a-03-2025"),
        _small("yi", "Yi.", "01-ai/Yi-6B"),
        _small("jamba", "AI21’s Jamba.", "ai21labs/Jamba-v0.1"),
        _small("nerdstash", "NovelAI’s Clio.", "NovelAI/nerdstash-tokenizer-v1"),
        _small("nerdstash_v2", "NovelAI’s Kayra.", "NovelAI/nerdstash-tokenizer-v2"),
    )
}


@lru_cache(maxsize=8)
def _counter(family: Family, path: Path, version: tuple[int, int]) -> Tokenizer:
    try:
        return family.counter_of(path.read_bytes())
    except OSError as error:
        raise VocabularyMissing(f"{path}: {error.strerror}.") from error
    except ValueError as error:
        raise VocabularyMissing(f"{path}: this is not a readable tokenizer ({error}).") from error
