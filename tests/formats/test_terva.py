import json
import random
from contextlib import suppress
from dataclasses import replace

import pytest

from studio.common.errors import StudioError
from studio.formats import registry
from studio.formats.codec import Export, ExportOptions
from studio.formats.notes.choices import choosing
from studio.formats.terva.frontmatter import parse_file
from studio.formats.terva.places import folder_to_write, is_trusted_place
from studio.formats.terva.saving import FolderSave
from studio.formats.terva.validation import file_problems
from studio.lore import fields
from studio.lore.book import Book, Folder, Lorebook
from studio.lore.entry import Entry, new_entry_values
from tests.support.terva_folders import card_with, files_in, last_turn, lore, put

VERITY = """\
---
# Ask Odo about the year.
name: The Verity   # as painted
keys:
  - no
  - 007
  - 1.50
  - ~
# Keep this high.
order: 0x10
mood: {sea: [grey]}
logic: Not-Any
---

She sank.
---
Twice.
"""


def read(folder):
    return registry.read_file(folder).lorebooks[0]


def export(lorebook, folder):
    rendered = registry.render("terva", Export(lorebook))
    notices = (
        *rendered.notices,
        *FolderSave(folder, rendered.folder, lorebook.book.id, from_project=True).run(),
    )
    assert [each for each in file_problems(folder) if each.is_error and each.path != "lore.json"] == []
    return " ".join(map(str, notices))


def book_of(*changes, **more):
    book = Book(name="Harbor", **more)
    base = new_entry_values() | {"keys": ["k"], "content": "Text"}
    return Lorebook(
        book,
        tuple(Entry(book_id=book.id, uid=n, place=n, values=base | each) for n, each in enumerate(changes)),
    )


def edited(lorebook, **changes):
    return replace(lorebook, entries=tuple(replace(e, values=e.values | changes) for e in lorebook.entries))


def shape(lorebook):
    return [
        (
            [(each.name, each.enabled) for each in lorebook.folder_path(node)],
            (node.name, node.enabled) if isinstance(node, Folder) else (node.uid, values_of(node)),
        )
        for node in lorebook.walk()
    ]


def values_of(entry):
    return {each.name: entry.get(each) for each in fields.ENTRY_FIELDS}


@pytest.mark.parametrize(
    ("yaml", "name", "value"),
    [
        ("keys: [007, no, 1.50, null, 'null', !!str ~]", "keys", ("007", "no", "1.50", "null", "~")),
        ("keys:\t[a,\tb]", "keys", ("a", "b")),
        ("order:", "order", 100),
        ("order: -7.9", "order", -7),
        ("order: 010", "order", 8),
        ("order: 1_000", "order", 1000),
        ("order: !!float '7.5'", "order", 7),
        ("order: !<tag:yaml.org,2002:int> '7'", "order", 7),
        ("order: !!null ''", "order", 100),
        ("case_sensitive: !!bool 'true'", "case_sensitive", True),
        ("case_sensitive: y", "case_sensitive", True),
        ("case_sensitive: 'Off'", "case_sensitive", False),
        ("logic: ' NotAll '", "logic", "not_all"),
        ("position: BEFORE_CHAR", "position", "before"),
        ("base: &b {order: 3}\n<<: *b", "order", 3),
    ],
)
def test_yaml_is_typed_as_terva_types_it(yaml, name, value):
    file = parse_file(f" \n--- anything\nconstant: true\n{yaml}\n-----\nText")
    assert (file.error, getattr(file.lore, name), file.lore.content) == ("", value, "--\nText")


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 8)}]\n" for n in range(12)
)


@pytest.mark.parametrize(
    ("yaml", "error", "kept"),
    [
        ("keys: moth, lamp", "“keys” is not a list", "# keys: moth, lamp\nkeys: [moth, lamp]"),
        ("keys: [moth]\nconstant: 'true'", "“constant” is not true or false", "constant: true"),
        ("keys: [moth]\norder: '5'\nenabled: false", "“order” is not a number", "order: 5"),
        ("keys: [moth]\nkeys: [lamp]", "“keys” is there twice", "# keys: [lamp]"),
        ("keys: [moth]\nlogic: 2", "“logic: 2” is unknown", "logic: 2"),
        ("keys: [moth", "not YAML at its line", "keys: [moth"),
        ("- moth", "not a set of", "- moth"),
    ],
)
def test_a_rejected_file_is_imported_off_and_exported_whole_and_valid(tmp_path, yaml, error, kept):
    folder = put(tmp_path / "in", {"moth.md": f"---\n{yaml}\n---\nDust"})
    with choosing(as_lore=True):
        contents = registry.read_file(folder)
    assert error in str(contents.notices[0]) and "moth.md" in str(contents.notices[0])
    assert not contents.lorebooks[0].is_on(contents.lorebooks[0].entries[0])
    assert "stay off" in export(contents.lorebooks[0], tmp_path / "out")
    written = (tmp_path / "out/moth.md").read_text()
    assert kept in written and "Dust" in written


@pytest.mark.parametrize(
    ("yaml", "error"),
    [
        ("keys: &k [*k]", "nested too deeply"),
        pytest.param("keys: " + "[" * 2000, "nested too deeply", id="deep"),
        pytest.param(BOMB + "keys: *a12", "aliases multiply", id="aliases"),
    ],
)
def test_a_file_beyond_a_limit_refuses_its_folder_by_name(tmp_path, yaml, error):
    with pytest.raises(StudioError, match=rf"in moth\.md, .*{error}"):
        registry.read_file(put(tmp_path / "in", {"moth.md": f"---\n{yaml}\n---\nDust"}))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_with_a_byte_order_mark_fires_in_terva_only_once_exported(tmp_path, encoding):
    put(tmp_path, {"a.md": lore(keys=["k"]).encode(encoding)})
    assert "byte order mark" in file_problems(tmp_path)[0].message
    assert "byte order mark" in registry.read_file(tmp_path).notices[0].text
    assert last_turn([tmp_path], ["k"])["fired"] == []
    assert len(last_turn([tmp_path], ["k"], host="sillytavern")["fired"]) == 1
    export(read(tmp_path), tmp_path / "out")
    assert last_turn([tmp_path / "out"], ["k"])["prompt"]["tail"] == "<lore>\n12345678\n</lore>"


def test_terva_needs_utf8_in_the_frontmatter_but_not_in_the_text(tmp_path):
    files = {"head.md": lore(keys=["k", "café"]), "text.md": lore("A café by the quay", keys=["k"])}
    put(tmp_path, {name: text.encode("cp1252") for name, text in files.items()})
    assert [each.message for each in file_problems(tmp_path)] == ["its frontmatter is not UTF-8"]
    assert last_turn([tmp_path], ["k"])["fired"] == ["text.md"]
    assert len(read(tmp_path).entries) == 2


@pytest.mark.parametrize(
    "yaml",
    ["keys: [!!int k]", "keys: [!!binary '?']", "order: !!int 7.5", "order: !odd 7", "enabled: !!bool yes"],
)
def test_a_value_must_fit_its_tag(yaml):
    assert "is not" in parse_file(f"---\nconstant: true\n{yaml}\n---\nText").error


def test_a_folder_comes_back_byte_for_byte_and_an_edit_changes_only_its_lines(tmp_path):
    files = {
        "Ships/Verity.MD": VERITY,
        "crlf.md": lore("One\nTwo", keys=["k"]).replace("\n", "\r\n"),
        "off.md": lore("", enabled=False, logic="nand"),
        "lore.json": '{ "Scan_Depth": 4,\n "theirs": 1 }',
    }
    others = {"README.md": "Not an entry", "art/map.png": b"\x89PNG\0", ".env": "KEY=1"}
    lorebook = read(put(tmp_path / "in", files | others))
    assert [folder.name for folder in lorebook.folders] == ["Ships"]
    assert export(lorebook, tmp_path / "out").startswith("The export has switched-off entries")
    lore_files = {path: data for path, data in files_in(tmp_path / "in").items() if path not in others}
    assert files_in(tmp_path / "out") == lore_files

    changed = edited(lorebook, order=5, sticky=2)
    export(replace(changed, book=replace(lorebook.book, values={"token_budget": 9})), tmp_path / "out")
    written = files_in(tmp_path / "out")
    expected = VERITY.replace("0x10", "5").replace("Not-Any\n", "Not-Any\nlore_studio:\n  sticky: 2\n")
    assert written["Ships/Verity.MD"].decode() == expected
    assert written["crlf.md"].count(b"\n") == written["crlf.md"].count(b"\r\n")
    assert json.loads(written["lore.json"]) == {"token_budget": 9, "theirs": 1}


@pytest.mark.parametrize(
    "yaml", ["{keys: [k], mood: grey}", "keys: &k [k]\nmood: *k", "  keys: [k]\n  mood: grey"]
)
def test_frontmatter_that_cannot_be_edited_by_line_stays_as_a_comment(tmp_path, yaml):
    export(edited(read(put(tmp_path, {"a.md": f"---\n{yaml}\n---\nText"})), keys=["new"]), tmp_path)
    assert read(tmp_path).entries[0].get(fields.KEYS) == ["new"]
    assert "mood" in (tmp_path / "a.md").read_text()


AWKWARD = [
    "no", "007", "1.50", "~", " pad ", "", "a: b", "#", "---", "x\n---\ny", "é’😀", "\x85\u2028\x7f",
    "/a,b/i", '"\\', "CON", "README", "../up", "Same", "same", "N", "a" * 300,
]  # fmt: skip


def test_any_book_comes_back_and_its_files_are_safe(tmp_path):
    rng = random.Random(7)

    def values():
        made = {name: rng.choice(AWKWARD) for name in ("title", "content", "group")}
        made |= {name: rng.sample(AWKWARD, rng.randrange(3)) for name in ("keys", "secondary_keys")}
        made |= {name: rng.random() < 0.3 for name in ("disabled", "constant", "selective", "vectorized")}
        made |= {name: rng.choice([None, 0, 3, 2.5]) for name in ("scan_depth", "sticky", "probability")}
        made |= {"position": rng.choice([None, *range(8)]), "order": rng.choice([-1, 7.5, 1e20])}
        return made | {"logic": rng.randrange(4), "case_sensitive": rng.choice([None, True, False])}

    for number in range(4):
        lorebook, folders = book_of(*(values() for _ in range(40)), enabled=number > 0), []
        for name in ["..", "aux.c", "Same", "same", "lore.json", "a/b", "", "same.md"]:
            parent = rng.choice([None, None, *(each.id for each in folders)])
            more = {"folder_id": parent, "place": rng.random() * 40, "enabled": rng.random() < 0.7}
            folders.append(Folder(book_id=lorebook.book.id, name=name, **more))
        homes = [None, *(each.id for each in folders[1:])]
        entries = tuple(replace(each, folder_id=rng.choice(homes)) for each in lorebook.entries)
        lorebook, target = Lorebook(lorebook.book, entries, tuple(folders)), tmp_path / str(number) / "out"
        export(lorebook, target)
        back = read(target)
        assert (shape(back), back.book.enabled) == (shape(lorebook), number > 0)
        paths = [path.relative_to(target) for path in target.parent.rglob("*")]
        assert len({str(path).lower() for path in paths}) == len(paths)
        for name in (path.name for path in paths):
            assert name.split(".")[0].lower() not in ("con", "aux", "readme")
            assert not set(name) & set('<>:"\\|?*\n') and not name.endswith((".", " "))
        assert export(back, target) and shape(read(target)) == shape(lorebook)


def test_unknown_fields_survive_a_trip_through_the_other_format(tmp_path):
    entry = {
        "uid": 9,
        "key": ["k"],
        "content": "Text",
        "theirs": {"a": [1.5, None]},
        "extensions": {"x": "no"},
    }
    export(read(put(tmp_path, {"W.json": {"entries": {"9": entry}, "more": 1}}) / "W.json"), tmp_path / "out")
    back = json.loads(registry.render("world-info", Export(read(tmp_path / "out"))).data)
    assert entry.items() <= back["entries"]["9"].items() and back["more"] == 1

    as_json = registry.render(
        "world-info",
        Export(read(put(tmp_path / "in", {"v.md": VERITY})), options=ExportOptions(with_notes=True)),
    ).data
    export(registry.read_bytes(as_json, "W.json").lorebooks[0], tmp_path / "again")
    assert "mood: {sea: [grey]}" in (tmp_path / "again/the-verity.md").read_text()


def test_an_edit_to_tervas_field_beats_what_rode_along(tmp_path):
    export(book_of({"title": "a", "position": 4, "order": 7.5, "sticky": 3}), tmp_path)
    put(
        tmp_path,
        {"a.md": (tmp_path / "a.md").read_text().replace("order: 7\n", "order: 9\nposition: before\n")},
    )
    values = read(tmp_path).entries[0].values
    assert (values["order"], values["position"], values["sticky"]) == (9, 0, 3)


def test_losses_are_named_before_an_export(tmp_path):
    regex, not_any = {"keys": ["/a/"]}, {"secondary_keys": ["x"], "logic": 2}
    lorebook = book_of(regex, regex, regex, not_any, {"keys": []}, {"content": "x" * 4001})
    said = export(lorebook, tmp_path)
    assert "terva has no regex keys: they are searched for as plain text. This affects 3 entries" in said
    assert "no keys, so its file says" in said
    assert [each.is_error for each in file_problems(tmp_path)] == [False] and "over 4,000 bytes" in said
    said = " ".join(map(str, registry.render("card-v3", Export(lorebook)).notices))
    assert "terva reads NOT ANY in a card as AND ANY" in said


def test_a_second_export_removes_only_unchanged_files_of_ours(tmp_path):
    lorebook = book_of(*({"title": title} for title in ("stays", "goes", "touched", "both")))
    export(lorebook, tmp_path)
    put(tmp_path, {name: lore("Mine", keys=["k"]) for name in ("theirs.md", "touched.md", "both.md")})
    smaller = replace(lorebook, entries=lorebook.entries[::3])
    assert FolderSave(tmp_path, registry.render("terva", Export(smaller)).folder).foreign_changes == [
        "both.md"
    ]
    said = export(smaller, tmp_path)
    assert set(files_in(tmp_path)) == {"stays.md", "both.md", "both.md.bak", "theirs.md", "touched.md"}
    for phrase in ("ignores. (“both.md.bak”)", "such file now. (“touched.md”)", "the book. (“theirs.md”)"):
        assert phrase in said


def test_nothing_outside_the_target_is_written_or_removed(tmp_path):
    outside = put(tmp_path / "outside", {"a.md": lore(keys=["k"])})
    export(read(outside), tmp_path / "out")
    manifest = tmp_path / "out/.lore-studio.json"
    manifest.write_text(manifest.read_text().replace('"a.md"', '"../outside/a.md"'))
    export(book_of({"title": "b"}), tmp_path / "out")
    with suppress(OSError):
        (tmp_path / "out/c.md").symlink_to(outside / "a.md")
    if not (tmp_path / "out/c.md").is_symlink():
        pytest.skip("links need a privilege on Windows, and Wine makes none")
    with pytest.raises(StudioError, match="leads outside"):
        export(book_of({"title": "c"}), tmp_path / "out")
    assert files_in(outside) == {"a.md": lore(keys=["k"]).encode()}


def test_which_folders_terva_trusts_and_where_an_export_goes(tmp_path, monkeypatch):
    monkeypatch.setenv("TERVA_HOME", str(tmp_path / "home"))
    put(tmp_path, {"kit/extension.json": {}, "w/.terva/lore/a.md": "", "card.json": card_with()})
    for path in (".terva/lore", ".zot/lore/cards", "home/lore", "home/extensions/x/lore", "kit/lore"):
        assert is_trusted_place(tmp_path / path), path
    assert not is_trusted_place(tmp_path / "lore")
    assert folder_to_write(tmp_path / "w", "Book") == tmp_path / "w/.terva/lore"
    assert folder_to_write(tmp_path, "Book") == tmp_path / "Book"
    with pytest.raises(StudioError, match="terva would not look here"):
        export(book_of({}), tmp_path / "w")


def test_an_imported_file_whose_entry_moved_or_went_is_set_aside_unless_it_has_changed(tmp_path):
    files = {name: lore(name, keys=["k"]) for name in ("gone.md", "rewritten.md", "ships/moved.md")}
    lorebook = read(put(tmp_path, files))
    put(tmp_path, {"rewritten.md": lore("Theirs", keys=["k"]), "gone.md.bak": "Older"})
    moved = next(each for each in lorebook.entries if each.folder_id)
    said = export(replace(lorebook, entries=(replace(moved, folder_id=None),)), tmp_path)
    left = files_in(tmp_path)
    assert set(left) == {"moved.md", "rewritten.md", "gone.md.bak", "gone.md.2.bak", "ships/moved.md.bak"}
    assert (left["gone.md.bak"], left["gone.md.2.bak"]) == (b"Older", files["gone.md"].encode())
    assert "ignores. (“gone.md.2.bak”, “ships/moved.md.bak”)" in said


def test_a_null_comes_back_as_null(tmp_path):
    export(book_of({"role": None, "probability": None}), tmp_path)
    values = read(tmp_path).entries[0].values
    assert (values["role"], values["probability"]) == (None, None)
