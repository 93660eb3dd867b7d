import pytest

from studio.common.errors import StudioError
from studio.formats import registry
from studio.formats.io.archive import pack
from studio.formats.notes.choices import Cut, choosing
from studio.lore import fields

WORLD = {"Ilse Varn": "Captain of the Gull.", "The Gull": "A smuggler."}
W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def book_in(data, name):
    return registry.read_bytes(data.encode() if isinstance(data, str) else data, name).lorebooks[0]


def texts_in(data, name):
    return {each.label: each.get(fields.CONTENT) for each in book_in(data, name).entries}


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(runs, style="Normal"):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{runs}</w:p>'


def word(*paragraphs):
    styles = (
        '<w:style w:type="paragraph" w:styleId="a"><w:name w:val="Überschrift 1"/></w:style>'
        '<w:style w:type="paragraph" w:styleId="b"><w:name w:val="Ada\'s own"/>'
        '<w:pPr><w:outlineLvl w:val="0"/></w:pPr></w:style>'
    )
    comment = f'<w:comment w:id="0">{paragraph(run("SECRET"))}</w:comment>'
    parts = {
        "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>',
        "word/document.xml": f"<w:document {W}><w:body>{''.join(paragraphs)}</w:body></w:document>",
        "word/styles.xml": f"<w:styles {W}>{styles}</w:styles>",
        "word/comments.xml": f"<w:comments {W}>{comment}</w:comments>",
    }
    return pack({name: text.encode() for name, text in parts.items()})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("w.md", "# Saltmarch\n\n## Ilse Varn\nCaptain of the Gull.\n\n## 2. The Gull\nA smuggler."),
        (
            "w.md",
            "<!-- a -->\n# S\n## Contents\n- [Ilse](#i)\n"
            "## Ilse Varn\nCaptain of the Gull.\n## The Gull\nA smuggler.",
        ),
        ("w.md", "Ilse Varn\n=====\nCaptain of the Gull.\n\nThe Gull\n=====\nA smuggler."),
        ("w.md", "**Ilse Varn**\nCaptain of the Gull.\n\n**The Gull**\n\nA smuggler."),
        ("w.md", "# Glossary\n- **Ilse Varn**: Captain of the Gull.\n- **The Gull** – A smuggler."),
        ("w.txt", "SALTMARCH\r\n\r\nIlse Varn\r\nCaptain of the Gull.\r\n\r\nThe Gull\r\nA smuggler."),
        ("w.txt", "Ilse Varn:\nCaptain of the Gull.\nThe Gull:\nA smuggler."),
        ("w.txt", "Name: Ilse Varn\nCaptain of the Gull.\n\nName: The Gull\nA smuggler."),
        ("w.md", "| Name | Text |\n|---|---|\n| Ilse Varn | Captain of the Gull. |\n|The Gull|A smuggler.|"),
        ("w.txt", "== Ilse Varn ==\nCaptain of the Gull.\n== The Gull ==\nA smuggler."),
        ("w.txt", "Ilse\xa0Varn:\xa0Captain of the Gull.\0\nThe Gull: A smuggler."),
        ("w.txt", "Ilse Varn: Captain of the Gull.\nThe Gull: A smuggler."),
        (
            "w.html",
            "<nav>Menu</nav><h1>Saltmarch</h1><div id=mw-content-text><div id=toc>1 Ilse</div><h2>Ilse Varn"
            "<span class=mw-editsection>[edit]</span></h2><p>Captain of <a href=g>the Gull</a>."
            "<h2>The Gull</h2><p>A&nbsp;smuggler.<script>x</script></div><footer>Terms</footer>",
        ),
        (
            "w.html",
            "<style>.c1{font-weight:700}</style><p><span class=c1>Ilse Varn</span></p><p>Captain of the Gull."
            "<sup><a href=#cmnt1 id=cmnt_ref1>[a]</a></sup></p><p><span class=c1>The Gull</span></p>"
            "<p>A smuggler.</p><div><p><a href=#cmnt_ref1 id=cmnt1>[a]</a>SECRET</p></div>",
        ),
        (
            "w.html",
            "<table><tr><th>Name</th><th>About</th></tr>"
            "<tr><td>Ilse Varn</td><td>Captain of the Gull.</td></tr>"
            "<tr><td>The Gull</td><td>A smuggler.</td></tr></table>",
        ),
    ],
)
def test_a_document_gives_an_entry_for_each_name(name, text):
    assert texts_in(text, name) == WORLD


def test_word_styles_tracked_changes_and_comments():
    changed = f"<w:del><w:r><w:delText>Cook</w:delText></w:r></w:del><w:ins>{run('Captain')}</w:ins>"
    comment = '<w:r><w:commentReference w:id="0"/></w:r>'
    data = word(
        paragraph(run("Ilse Varn"), "a"),
        paragraph(changed + run(" of the Gull.") + comment),
        paragraph(run("The Gull"), "b"),
        paragraph(run("A ", "<w:b/>") + run("smuggler.", "<w:i/>")),
    )
    assert texts_in(data, "w.docx") == WORLD
    assert [each.get(fields.NOTES) for each in book_in(data, "w.docx").entries] == ["SECRET", ""]


def test_bold_lines_in_word_are_headings():
    lines = [each for name, text in WORLD.items() for each in (run(name, "<w:b/>"), run(text))]
    assert texts_in(word(*map(paragraph, lines)), "w.docx") == WORLD


@pytest.mark.parametrize(
    ("cut", "titles"),
    [
        (None, ["Ilse", "Tam", "Gull"]),
        (Cut.LEVEL_1, ["People", "Ships"]),
        (Cut.HEADINGS, ["Ilse", "Looks", "Looks", "Gull"]),
        (Cut.NONE, ["World"]),
    ],
)
def test_no_cut_loses_text(cut, titles):
    text = "# People\n## Ilse\nOne.\n### Looks\nTwo.\n## Tam\n### Looks\nThree.\n# Ships\n## Gull\nFour."
    with choosing(cut=cut):
        entries = book_in(text, "World.md").entries
    assert [each.label for each in entries] == titles
    assert all(word in str([each.values for each in entries]) for word in ("One.", "Two.", "Three.", "Four."))


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Human: Short-lived.\nElf: Long-lived.\nDwarf: Stout.", "document"),
        ("Ada: The mill.\nRue: The weir.\nAda: The sea.", "text-chat"),
        ("Ada: Who are you?\nRue: A friend.\nTam: I doubt it.", "text-chat"),
        ("You: The mill.\nAda: The weir.", "text-chat"),
    ],
)
def test_a_glossary_is_told_from_a_chat(text, kind):
    assert registry.read_bytes(text.encode(), "a.txt").format == kind


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (word()[:300], "damaged.*cut off"),
        (word("<w:p>"), "damaged"),
        (b"\0" * 600, "damaged"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "is encrypted. Open"),
        (word(), "no text"),
    ],
    ids=["cut off", "bad XML", "zeros", "encrypted", "empty"],
)
def test_a_bad_document_gets_its_cause(data, cause):
    with pytest.raises(StudioError, match=f"w.docx: .*{cause}"):
        registry.read_bytes(data, "w.docx")


def test_headings_that_were_formatted_by_hand():
    def sized(text, size):
        return paragraph(run(text, f'<w:sz w:val="{size}"/>'))

    outlined = f'<w:p><w:pPr><w:outlineLvl w:val="1"/></w:pPr>{run("The Gull")}</w:p>'
    by_size = word(
        sized("People", 36), sized("Ilse", 28), sized("Tall woman", 22), sized("She sails.", 22),
        sized("Ships", 36), sized("The Gull", 28), sized("A smuggler.", 22),
    )  # fmt: skip
    assert texts_in(by_size, "w.docx") == {"Ilse": "Tall woman\n\nShe sails.", "The Gull": "A smuggler."}
    by_level = word(paragraph(run("Ships"), "a"), outlined, paragraph(run("A smuggler.")))
    assert texts_in(by_level, "w.docx") == {"The Gull": "A smuggler."}


def test_word_text_is_what_its_reader_sees():
    contents = paragraph(f'<w:hyperlink w:anchor="_heading=h.1">{run("The Gull&#9;2")}</w:hyperlink>')
    moved = f"<w:moveFrom>{run('Old.')}</w:moveFrom><w:moveTo>{run('A smuggler.')}</w:moveTo>"
    data = word(
        contents,
        paragraph(run("Ilse Varn"), "a"),
        paragraph(run("She is %% sure &lt;!-- of it.") + run("SECRET", "<w:vanish/>")),
        paragraph(run("# of ships: 4")),
        paragraph(run("The Gull"), "a"),
        paragraph(moved),
    )
    assert texts_in(data, "w.docx") == WORLD | {"Ilse Varn": "She is %% sure <!-- of it.\n\n# of ships: 4"}
    assert book_in(data, "w.docx").entries[0].get(fields.NOTES) == "SECRET"


def test_line_breaks_in_html_source_are_spaces():
    assert (
        texts_in("<h1>Ilse\nVarn</h1><p>Captain of\nthe Gull.<h1>The Gull</h1>A\nsmuggler.", "w.html")
        == WORLD
    )


def test_listed_keywords_and_aliases_are_keys():
    text = "# Ilse\n**Aliases:** Red\nKeywords: captain; Varn\n\nTall.\n# Mill\nKeys: Tam has them.\nAKA: N/A"
    assert [(each.get(fields.KEYS), each.get(fields.CONTENT)) for each in book_in(text, "w.md").entries] == [
        (["Ilse", "Red", "captain", "Varn"], "**Aliases:** Red\nTall."),
        (["Mill"], "Keys: Tam has them.\nAKA: N/A"),
    ]
