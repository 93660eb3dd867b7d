"""What the rules know about language."""

import re

# Sentences about nothing. A regex that matches them all matches any chat.
SMALL_TALK = (
    "Well, the day is long and I have a lot to do.",
    "She nods. “And what is the rest of it, then?”",
)

# Python's own set lacks U+FEFF, and has U+001C to U+001F and U+0085.
JAVASCRIPT_SPACES = (
    "\t\n\v\f\r \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)

# Scripts written without spaces: Thai, Lao, Myanmar, Khmer, kana and Han. Each character counts as a word.
UNSPACED_RANGES = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
)
UNSPACED = re.compile(f"[{UNSPACED_RANGES}]")
HANGUL = re.compile("[\uac00-\ud7af]")
WORD = re.compile(r"[^\W\d_]+")
