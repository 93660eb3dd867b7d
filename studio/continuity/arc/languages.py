"""The languages in which an arc can be recalled, and which of them a text is in."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from studio.common.errors import StudioError


class Language(NamedTuple):
    name: str
    signs: str  # a pattern for its commonest words, or for its script
    phrases: tuple[str, ...]  # around the arc's subject


def _words(words: str) -> str:
    return rf"\b(?:{words.replace(' ', '|')})\b"


LANGUAGES = {
    "en": Language("English", _words("the and of to is with his her has"), ("remember {}", "back during {}")),
    "es": Language(
        "Spanish", _words("el los las y del está pero sus"), ("recuerdas {}", "te acuerdas de {}")
    ),
    "fr": Language(
        "French", _words("les et est des dans une avec du au"), ("souviens de {}", "rappelles {}")
    ),
    "de": Language("German", _words("der die und ist mit ein eine im dem"), ("erinnerst du dich an {}",)),
    "it": Language("Italian", _words("di che è della gli nel nella"), ("ricordi {}", "ai tempi di {}")),
    "pt": Language("Portuguese", _words("não uma com os em ao ela ele"), ("lembra de {}",)),
    "nl": Language("Dutch", _words("het een zijn niet naar voor"), ("weet je nog {}",)),
    "pl": Language("Polish", _words("się jest nie że przez oraz"), ("pamiętasz {}",)),
    "ru": Language("Russian", _words("и что он она с не это из"), ("помнишь {}", "вспомни {}")),
    "zh": Language("Chinese", "[的了在是们們和]", ("记得{}", "記得{}")),
    "ja": Language("Japanese", "[のはをにがた]", ("{}を覚えて", "{}のとき")),
    "ko": Language("Korean", "[은는을를다]", ("{} 기억", "{} 때")),
}


def language_code(typed: str) -> str:
    """Reads a code such as `de` or `pt-BR`, or an English name."""
    wanted = re.split("[-_]", typed.strip().casefold())[0]
    for code, language in LANGUAGES.items():
        if wanted in (code, language.name.casefold()):
            return code
    raise StudioError(f"There are no recall phrases in “{typed}”. The languages: {', '.join(LANGUAGES)}.")


def languages_of(text: str) -> list[str]:
    """Returns the languages that have a good share of the text, the main one first."""
    text = text.lower()
    counts = {code: len(re.findall(language.signs, text)) for code, language in LANGUAGES.items()}
    least = max(2, max(counts.values()) / 2)
    return sorted((code for code in counts if counts[code] >= least), key=lambda code: -counts[code])


def recall_phrases(subject: str, codes: Iterable[str]) -> list[str]:
    """Each phrase names the subject, so that no two arcs answer to the same one."""
    bare = re.sub("(?i)^(the|an?) ", "", subject)
    in_english = subject if bare == subject else f"the {bare}"
    return [
        phrase.format(in_english if code == "en" else bare)
        for code in dict.fromkeys(codes)
        for phrase in LANGUAGES[code].phrases
    ]
