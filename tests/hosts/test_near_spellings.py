import pytest

from studio.hosts.registry import HOSTS
from tests.hosts.building import explanations_of, on_host, request_of

pytestmark = [pytest.mark.usefixtures("vocabularies"), pytest.mark.parametrize("host", HOSTS)]


def miss_of(host, key, text, *others):
    request = request_of([{"key": [each]} for each in (key, *others)], ["Hello.", "Yes?", text])
    return explanations_of(on_host(request, host))[0]


@pytest.mark.parametrize(
    ("key", "words", "reason"),
    [
        ("lighthouse", "light-house", "spacing"),
        ("lighthouse", "Light house", "spacing"),
        ("sea wall", "seawall", "spacing"),
        ("café", "cafe", "spacing"),
        ("wolf", "wolves", "plural"),
        ("ferries", "ferry", "plural"),
        ("lighthouse", "lighthuose", "spelling"),
        ("lighthose", "lighthouse", "spelling"),
        ("Captain Varn", "Captain Vran", "spelling"),
    ],
)
def test_what_is_nearly_the_key_is_named_and_marked(host, key, words, reason):
    text = f"  😀 We saw the {words} at dusk."
    miss = miss_of(host, key, text)
    if miss.outcome.fired:  # the host ignores spaces
        assert (host, words.lower().replace(" ", "")) == ("risuai", key.replace(" ", ""))
        assert [text[mark.start : mark.end] for mark in miss.marks] == [words]
        return
    assert miss.reason == reason
    assert miss.sentence.startswith(f"“{words}” in message 3 does not match “{key}”")
    assert [text[mark.start : mark.end] for mark in miss.marks] == [words]


@pytest.mark.parametrize(
    ("key", "words"), [("king", "kind"), ("old king", "old kind"), ("Rell", "well"), ("Tessik", "Tessuk")]
)
def test_another_word_or_another_entrys_key_is_no_slip(host, key, words):
    assert miss_of(host, key, f"It is the {words} of a day.", "Tessuk").reason == "no-match"


def test_a_speakers_name_is_no_slip(host):
    assert miss_of(host, "Rowann", "It is a day.").reason == "no-match"
