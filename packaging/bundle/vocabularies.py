"""Gets the tokenizer vocabularies that a bundle carries."""

import os
import shutil
from pathlib import Path
from unittest.mock import patch

from studio.common.locations import HOME_VARIABLE
from studio.tokens.catalog import KNOWN_TOKENIZERS, fetch_vocabulary
from studio.tokens.encodings import ENCODINGS
from studio.tokens.source import VocabularyMissing, vocabulary_folder
from studio.tokens.tiktoken_sources import cache_name


def gather_vocabularies(destination: Path, cache: Path) -> list[str]:
    """The names of those that could be had. The studio downloads the others when it needs them."""
    destination.mkdir(parents=True, exist_ok=True)
    gathered = []
    only_this_cache = {HOME_VARIABLE: str(cache), "TIKTOKEN_CACHE_DIR": "", "DATA_GYM_CACHE_DIR": ""}
    with patch.dict(os.environ, only_this_cache):
        for name in (each for each in KNOWN_TOKENIZERS if each in ENCODINGS):
            try:
                fetch_vocabulary(name)
            except VocabularyMissing as error:
                print(f"Left out of the bundle. {error}", flush=True)
            else:
                shutil.copy(vocabulary_folder() / cache_name(ENCODINGS[name].url), destination)
                gathered.append(name)
    return gathered
