"""A step for `scripted_endpoint` that embeds a text as the counts of its words, as in the recordings."""

import re
from functools import reduce

_SLOTS = 257


def word_counts(body):
    return 200, {"data": [{"embedding": word_vector(text)} for text in body["input"]]}, {}


def word_vector(text):
    vector = [0] * _SLOTS
    for word in re.findall("[a-z]+", text.lower()):
        vector[reduce(lambda slot, letter: (slot * 31 + ord(letter)) % _SLOTS, word, 0)] += 1
    return vector
