"""Names, numbers and yes or no, as spreadsheets and languages spell them."""

import re
import unicodedata
from functools import lru_cache
from math import isfinite

TICKS = frozenset({"x", "✓", "✔", "✔️", "☑", "☑️", "✅", "☒", "●", "[x]"})
_YES = (
    "true t yes y on enabled active checked 1 -1 wahr ja j vrai oui verdadero sí si sì vero verdadeiro sim "
    "waar sant sann sand tosi kyllä prawda tak pravda ano igaz igen doğru evet истина да так 是 真 はい 예 참"
)
_NO = (
    "false f no n off disabled inactive unchecked 0 falsch nein faux non falso não nao onwaar nee falskt "
    "falsk usann nej nei epätosi ei fałsz nie nepravda ne hamis nem yanlış hayır ложь нет ні 否 假 いいえ "
    "아니요 거짓 ☐ ✗ ✘ ❌ []"
)
_TRUTHS = dict.fromkeys((*_YES.split(), *TICKS), True) | dict.fromkeys(_NO.split(), False)
_NOTHING = frozenset({"", "-", "–", "—", "n/a", "na", "n.a.", "#n/a", "null", "none", "nan", "nil", "\\n"})
_NUMBER = re.compile(
    r"(?P<before>[-+(]?)(?P<digits>[\d.,]{1,320}?)(?P<power>e[-+]?\d{1,3})?%?(?P<after>[-)]?)"
)
_GROUP_GAP = re.compile(r"(?<=\d)[ '’_](?=\d{3}(?!\d))|(?<=\d) (?=%)|(?<=^[-+]) ")
_PLAIN = {
    point: re.compile(rf"(\d*|[1-9]\d{{0,2}}([{group}]\d{{2,3}})*[{group}]\d{{3}})([{point}]\d*)?")
    for point, group in (".,", ",.")
}


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """Removes case, accents, spaces and punctuation, so that “Scan depth” and “scanDepth” are one."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name[:200]).casefold()))


def means_nothing(text: str) -> bool:
    return text.casefold() in _NOTHING


def truth_in(text: str) -> bool | None:
    word = text.casefold().replace(" ", "").removeprefix("=").removesuffix("()")
    return _TRUTHS.get(re.sub(r"(?<=\d)[.,]0+$", "", word))


def readings_of(text: str) -> dict[str, float]:
    """Reads a number with each decimal mark that fits. 1,234 has two readings, and they differ."""
    if text.isascii() and text.isdigit() and len(text) < 300:
        return dict.fromkeys(".,", int(text))
    spelled = unicodedata.normalize("NFKC", text[:400]).lower().replace("−", "-").replace("–", "-")
    found = _NUMBER.fullmatch(_GROUP_GAP.sub("", spelled.removeprefix("'")))
    signs = found["before"] + found["after"] if found else ""
    if not found or signs not in ("", "+", "-", "()") or not found["digits"].strip(".,"):
        return {}
    readings = {}
    for point, group in (".,", ",."):
        if _PLAIN[point].fullmatch(found["digits"]):
            number = float(found["digits"].replace(group, "").replace(point, ".") + (found["power"] or ""))
            number = -number if signs in ("-", "()") else number
            if isfinite(number):
                readings[point] = int(number) if number.is_integer() else number
    return readings


def number_text(number: float) -> str:
    """Never with exactly three decimals, which half the world reads as thousands."""
    text = str(number)
    return f"{text}0" if len(set(readings_of(text).values())) > 1 else text
