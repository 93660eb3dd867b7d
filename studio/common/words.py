"""What the rules know about language."""

import re

# Sentences about nothing. A regex that matches them all matches any chat.
SMALL_TALK = (
    "Well, the day is long and I have a lot to do.",
    "She nods. “And what is the rest of it, then?”",
)

# Scripts written without spaces: Thai, Lao, Myanmar, Khmer, kana and Han. Each character counts as a word.
UNSPACED_RANGES = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
)
UNSPACED = re.compile(f"[{UNSPACED_RANGES}]")
HANGUL = re.compile("[\uac00-\ud7af]")
WORD = re.compile(r"[^\W\d_]+")
