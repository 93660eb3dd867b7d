import pytest

from studio.lore.keys import is_unfinished_regex, looks_like_regex, split_keys


@pytest.mark.parametrize(
    ("typed", "keys"),
    [
        ("mill, dam", ["mill", "dam"]),
        ("mill\r\ndam\tweir,, ", ["mill", "dam", "weir"]),
        ("水車，堰、川", ["水車", "堰", "川"]),
        ("/go{1,3}d/i, mill", ["/go{1,3}d/i", "mill"]),
        ("mill, /a,b/, /c\\/,d/g", ["mill", "/a,b/", "/c\\/,d/g"]),
        ("/usr/local, I/O, and/or", ["/usr/local", "I/O", "and/or"]),
    ],
)
def test_splitting(typed, keys):
    assert split_keys(typed) == keys


def test_only_a_whole_pattern_looks_like_a_regex():
    assert [looks_like_regex(key) for key in ("/a+/i", "/usr/local", "I/O", "//")] == [
        True,
        False,
        False,
        False,
    ]


def test_a_comma_may_be_typed_inside_an_open_regex():
    assert is_unfinished_regex("/go{1,")
    assert not is_unfinished_regex("/go{1,3}d/i,")
