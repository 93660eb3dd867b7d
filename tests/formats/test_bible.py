from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from studio.common.errors import StudioError
from studio.formats import registry
from studio.formats.codec import Export
from tests.formats.making import EVERYTHING, book_of, read, world, world_entry

HOSTILE = [
    "<script>alert(1)</script>", "# Title #", "a](https://x.test) ![b](c)", "*a* _b_ `c` ~~d~~ &amp; \\",
    "1. one", "- two", "```", "===", "> three", "| a | b |", "[ref]: https://x.test", "<!--", "``a` b",
]  # fmt: skip


def bible(lorebook):
    return registry.render("markdown", Export(lorebook)).data.decode()


def blocks(text):
    """Each run of text as a reader sees it, with the tag around it and the kinds of markup in it."""
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(text)
    assert {each.tag for each in tokens} <= {"", "p", "ul", "li", "h1", "h2", "h3", "h4", "h5", "h6"}
    return [
        (tokens[at - 1].tag, "".join(c.content for c in each.children), {c.type for c in each.children})
        for at, each in enumerate(tokens)
        if each.type == "inline"
    ]


def test_folders_are_headings_and_the_contents_lead_to_them():
    text = bible(book_of(b"Title,Keys,Text,Folder\nMill,mill,Salt.,Works\nMill,dam,Wet.,a/b/c/d/e/f"))
    headings = [(tag, words) for tag, words, _ in blocks(text) if tag != "p"]
    assert headings[:4] == [("h1", "harbor"), ("h2", "Contents"), ("h2", "Works"), ("h3", "Mill")]
    assert headings[-1] == ("h6", "e › f › Mill")
    assert "- **[Works](#works)**\n  - [Mill](#mill)\n" in text
    assert "### Mill\n\n- **Keys:** `mill`\n\nSalt.\n" in text


def test_the_rules_that_matter_are_told():
    text = bible(book_of(world(EVERYTHING | {"selective": True}, world_entry(8, comment="Mill"))))
    for words in (
        "Switched off",
        "Constant",
        "With none of:** `dam`",
        "Sticky: 2",
        "Not for `Ada`",
        "#mill-1",
    ):
        assert words in text
    assert "Chance" not in text  # it is not rolled
    assert text.count("Rules:") == 1


@pytest.mark.parametrize("text", HOSTILE)
def test_users_text_stays_text(text):
    entry = world_entry(comment=f"{text}\n{text}", key=[text], content=f"{text}\n\na\n    {text}", group=text)
    lorebook = book_of(world(entry))
    found = blocks(bible(replace(lorebook, book=replace(lorebook.book, name=text))))
    title = f"{text} {text}"
    assert [(tag, words) for tag, words, _ in found] == [
        ("h1", text), ("h2", "Contents"), ("p", title), ("h2", title), ("p", f"Keys: {text}"),
        ("p", f"Rules: Group: {text}"), ("p", text), ("p", f"a{text}"),
    ]  # fmt: skip
    assert not {"html_inline", "image", "em_open"} & {kind for _, _, kinds in found for kind in kinds}


def test_a_bible_is_not_mistaken_for_a_chat():
    text = bible(book_of(world(world_entry(content="User: Hi\nAda: Hello \ud83d"))))
    with pytest.raises(StudioError, match="world bible is for reading"):
        read(text.encode())
