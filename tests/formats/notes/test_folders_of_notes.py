import unicodedata
from contextlib import suppress

import pytest

from studio.formats import registry
from studio.lore import fields
from tests.support.terva_folders import put


def read(tmp_path, files):
    return registry.read_file(put(tmp_path / "vault", files))


def only_entry(tmp_path, text, name="Harbor.md"):
    (entry,) = read(tmp_path, {name: text}).lorebooks[0].entries
    return entry


@pytest.mark.parametrize(
    ("note", "text"),
    [
        ("Of [[The Gull]] and the [[Tide Court|Court]]. ![[ilse.png]]", "Of The Gull and the Court."),
        (
            "[[Places/Mill]], [[Mill#Wheel|its wheel]], [[Mill#^a1]], [[Gods#Tor]]",
            "Mill, its wheel, Mill, Gods > Tor",
        ),
        ("| [[Mill\\|the mill]] | b<br>c |", "| the mill | b c |"),
        ("See [the weir](<Weir (old).md>) and [it](a_(b).md) ![x](y.png).", "See the weir and it."),
        ("[![badge](a.png)](b) A [weir][1] [sic].\n\n[1]: https://example.org", "A weir [sic]."),
        ("He [waves](with both hands). [ruler:: [[Ilse]]]", "He [waves](with both hands). ruler: Ilse"),
        ("Salt.\n## Plans\n- \n- [ ]", "Salt."),
        ("Salt. ^a1b2\n\n^quote", "Salt."),
        ("> [!info]- Tides\n> High.\n\n> [!note]\n> Low.", "> Tides\n> High.\n\n> Low."),
        ("```ad-note\ntitle: Tides\nOf [[Mill]].\n```", "Tides\nOf Mill."),
        ("Salt.\n\n## People\n```dataview\nLIST\n```\n## Empty\n### Also\n---", "Salt."),
        ("Salt.\n> ```tasks\n> not done\n> ```", "Salt."),
        ("---\nruler: '[[Ilse]]'\n---\nRuled by `= this.ruler`. `$= dv.pages()`", "Ruled by Ilse."),
        ("<%* tR += 1 %>\n# <% tp.file.title %>\nSalt.", "Salt."),
        ("`[[a]] %% b %%` and\n```\n<!-- c -->\n# d\n```", "`[[a]] %% b %%` and\n```\n<!-- c -->\n# d\n```"),
        ("Old[^1].\n\n[^1]: Very.", "Old (Very.)."),
        (
            'Ruler:: <span style="color:red">==Ilse==</span>, {{user}} <START>',
            "Ruler: Ilse, {{user}} <START>",
        ),
        ("#place #sea/north\nPier #4.", "Pier #4."),
        ("Salt\n---\nWeed", "Salt\n---\nWeed"),
        ("---\nJust a rule above.\n---\nSalt.", "Just a rule above.\n---\nSalt."),
        ("\ufeff---\r\ntags: a\r\n---\r\n# Harbor\r\nSalt.\r\n", "Salt."),
        ("## Do\n- [ ] Row\n\n%% kanban:settings\n```\n{}\n```\n%%", "## Do\n- [ ] Row"),
        ("---\ndescription: A port.\n---\n", "A port."),
        (
            "---\nruler: '[[Ilse]]'\nage: 4\nart: a.png\n---\n`VIEW[{ruler}][link]`, `=link(this.ruler)`, "
            "`INPUT[number:age]` (`=this.kind`) `=this.art`",
            "Ilse, Ilse, 4",
        ),
        ("Bites for `dice:3d6|avg|text(10)` or `dice: 1d4+2`.", "Bites for 10 or 1d4+2."),
        (
            "> [!infobox]\n> **Said:** `INPUT[text:said]`\n> ###### Trade\n> A | B |\n> ---|---|\n"
            "> Wares | `=this.wares` |\n> ###### Land\n>  |\n> ---|---|\n> Size | 4 |\n"
            "> Kind | `=this.kind` |",
            "> ###### Land\n>  |\n> ---|---|\n> Size | 4 |",
        ),
        ("Salt.\n## Folk\n> [!list] People\n> ```dataview\n> LIST\n> ```", "Salt."),
        (
            "> [!quote] Doom\n\n> [!note] The tide turns at noon\n> ![[a.png]]",
            "> Doom\n\n> The tide turns at noon",
        ),
        ("> ```dataview\nLIST\n\nSalt.\n\n```dataview\nLIST\n```\nWeed.", "Salt.\n\nWeed."),
        ("```dataview\nLIST\n\nSalt.\n```tasks\ndone\n```", "Salt."),
        ("Ruler::\nSize::4\nCrew::\n- Tam", "Size: 4\nCrew:\n- Tam"),
        (
            '```statblock\nimage: [[a.png]]\nac: !!int 4\nfoe: "[[A/b|Tam]]"\n```',
            '```statblock\nac: 4\nfoe: "Tam"\n```',
        ),
        ("```mermaid\n%% to do\nA[[B]]\n```", "```mermaid\nA[[B]]\n```"),
        ("--- start-multi-column: a\nSalt.\n--- end-multi-column\n```yaml:dbfolder\na: b\n```", "Salt."),
        ("<span\n class='a' data-img = 'b'>Old</span>^[Very.] 100%% so. #sea #old", "Old (Very.) 100%% so."),
        ("Salt\\! 1\\. ![][image1]\n\n[image1]: <data:image/png;base64,AAAA>", "Salt! 1."),
        ("+++\ndraft = true\n+++\nSalt.", "Salt."),
    ],
)
def test_the_text_is_what_a_reader_sees(tmp_path, note, text):
    assert only_entry(tmp_path, note).get(fields.CONTENT) == text


@pytest.mark.parametrize(
    "note",
    [
        "Salt. %% SECRET %%",
        "Salt.\n%%\n# SECRET\n```\nx\n```\n%%",
        "Salt. <!-- a <!-- b --> SECRET -->",
        "Salt. %% a <!-- b --> SECRET %%",
        "Salt.\n%% SECRET, never closed",
        "# Harbor %% SECRET %%\nSalt.",
        "Salt.\n## <!-- SECRET -->",
        "Salt.\n\n[//]: # (SECRET)",
        "---\nplan: SECRET\n---\nSalt.",
    ],
)
def test_what_is_private_goes_to_the_notes(tmp_path, note):
    entry = only_entry(tmp_path, note)
    assert (entry.get(fields.CONTENT), entry.get(fields.KEYS)) == ("Salt.", ["Harbor"])
    assert "SECRET" in entry.get(fields.NOTES)


@pytest.mark.parametrize(
    ("yaml", "keys"),
    [
        ("aliases: Port", ["Port"]),
        ('{"dg-publish":true,"aliases":["Port"]}', ["Port"]),
        ("draft\naliases: Port", ["Port"]),
        ("alias: Port, the Quay", ["Port", "the Quay"]),
        ('Aliases:\n- Port\n-\n- "Quay, Old"', ["Port", "Quay, Old"]),
        ("aliases: [Ilse's port, 7, null, harbor]", ["Ilse's port"]),
        ('aliases:\n  - "[[Port]]"', ["Port"]),
        ("aliases: [[Port]]", ["Port"]),
        ("aliases: [Port, Quay\nbroken: {: '", ["Port", "Quay"]),
        ("aliases:\ntitle: 0", []),
        ("title: Untitled 3\naliases: ['{{title}}']", []),
    ],
)
def test_aliases_of_every_shape_are_keys(tmp_path, yaml, keys):
    entry = only_entry(tmp_path, f"---\n{yaml}\n---\nSalt.")
    assert (entry.label, entry.get(fields.KEYS), entry.get(fields.CONTENT)) == (
        "Harbor",
        ["Harbor", *keys],
        "Salt.",
    )


@pytest.mark.parametrize(
    ("name", "text", "keys"),
    [
        ("01 - Harbor.md", "", ["Harbor"]),
        ("7 Seas.md", "", ["7 Seas"]),
        ("⚓ Harbor.md", "", ["Harbor"]),
        (f"Harbor {'0a' * 16}.md", "", ["Harbor"]),
        (unicodedata.normalize("NFD", "Erdő.md"), "", ["Erdő"]),
        ("Mercury (planet).md", "", ["Mercury (planet)", "Mercury"]),
        ("tide_court.md", "# Tide Court", ["Tide Court"]),
        ("Untitled 2.md", "## Harbor", ["Harbor"]),
        ("Harbor/index.md", "", ["Harbor"]),
        ("Harbor.md", "# Overview", ["Harbor"]),
        ("Harbor.md", "---\ntitle: The Port: old\n---", ["The Port: old", "The Port", "Harbor"]),
        ("4.md", "", []),
        ("Harbor/Trivia.md", "", ["Harbor", "Trivia"]),
        ("General.md", "", ["General"]),
        ("1043.md", "", ["1043"]),
        ("4.md", "---\nname: Harbor\n---", ["Harbor"]),
        ("Harbor.md", "aliases:: Port, [[Quay]]\n%%\nalias:: SECRET\n%%", ["Harbor", "Port", "Quay"]),
    ],
)
def test_a_name_gives_sensible_keys(tmp_path, name, text, keys):
    assert only_entry(tmp_path, f"{text}\nSalt.", name).get(fields.KEYS) == keys


def test_what_stays_out_is_named(tmp_path):
    left_out = ["Forms/Person.md", "_templates/Ship.md", "Map.excalidraw.md", "Empty.md", "Board.canvas"]
    files = dict.fromkeys([*left_out, "A/Mill.md", "B/Mill.md", ".trash/Old.md"], "Salt.")
    contents = read(
        tmp_path, files | {"Empty.md": "# Empty", ".obsidian/templates.json": {"folder": "Forms"}}
    )
    (book,) = contents.lorebooks
    assert [(book.folder_path(each)[0].name, each.label) for each in book.entries] == [
        ("A", "Mill"),
        ("B", "Mill"),
    ]
    assert {name for notice in contents.notices for name in notice.entries} == set(left_out)


def test_a_loop_of_links_is_not_followed(tmp_path):
    folder = put(tmp_path / "vault", {"Mill.md": "Salt."})
    with suppress(OSError):
        (folder / "loop").symlink_to(folder)
        (folder / "Self.md").symlink_to(folder / "Self.md")
    if not (folder / "loop").is_symlink():
        pytest.skip("links need a privilege on Windows, and Wine makes none")
    contents = registry.read_file(folder)
    assert len(contents.lorebooks[0].entries) == 1
    assert {name for notice in contents.notices for name in notice.entries} == {"loop", "Self.md"}


@pytest.mark.parametrize(
    ("files", "kind"),
    [
        ({"deep/b.md": "---\nkeys: [b]\n---\nB", ".obsidian/app.json": {}}, "terva"),
        ({"b.md": "---\nname: B\nconstant: false\n---\nB"}, "terva"),
        ({"lore.json": {}}, "terva"),
        ({"b.md": "---\nmusic:\n  keys: [C]\n---\nkeys: three"}, "notes"),
    ],
)
def test_which_folders_stay_tervas(tmp_path, files, kind):
    assert read(tmp_path, {"a.md": "A", **files}).format == kind


def test_templates_are_found_in_a_vault_inside_the_folder(tmp_path):
    files = dict.fromkeys(
        ["W/Forms/A.md", "Forms/Mill.md", "(Template) Town.md", "Template Ship.md"], "Salt."
    )
    (book,) = read(tmp_path, files | {"W/.obsidian/templates.json": {"folder": "Forms/"}}).lorebooks
    assert [each.label for each in book.entries] == ["Mill"]


def test_an_entry_with_less_text_than_expected_is_named(tmp_path):
    files = {
        "Exile.md": "---\nyear: 4\n---\n",
        "List.md": "---\ntags: [a]\ncreated: 2020\n---\n```dataview\nLIST\n```",
        "Mill/Trivia.md": "Salt. %% Weed.",
    }
    assert {notice.text[:24]: notice.entries for notice in read(tmp_path, files).notices} == {
        "Some entries have no tex": ("Exile",),
        "Notes with no text of th": ("List.md",),
        "A comment is never close": ("Trivia",),
    }
