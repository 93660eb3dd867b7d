import json

from studio.cli import commands


def converted(tmp_path, entries):
    source, target = tmp_path / "in.json", tmp_path / "out.json"
    source.write_text(json.dumps({"entries": entries}))
    assert commands.run(["convert", str(source), str(target), "--to", "world-info"]) == 0
    return list(json.loads(target.read_bytes())["entries"].values())


def test_a_notice_names_its_entries_within_reason(tmp_path, capsys):
    converted(tmp_path, [{"name": f"E{n}", "keys": "a, b", "content": "c"} for n in range(205)])
    assert "“E198”, “E199” and 5 more)" in capsys.readouterr().err


def test_a_list_in_camel_or_snake_case_loses_no_rule(tmp_path):
    mill = {"keys": ["mill"], "content": "It grinds."}
    camel = mill | {"secondaryKeys": ["dam"], "insertionOrder": 7, "scanDepth": 1, "preventRecursion": True}
    snake = mill | {
        "secondary_keys": ["dam"],
        "insertion_order": 7,
        "scan_depth": 1,
        "prevent_recursion": True,
    }
    names = ("keysecondary", "order", "scanDepth", "preventRecursion")
    read = [[entry[name] for name in names] for entry in converted(tmp_path, [camel, snake])]
    assert read == [[["dam"], 7, 1, True]] * 2


def test_a_notice_on_notes_names_a_few_and_counts_the_rest(tmp_path, capsys):
    (notes := tmp_path / "notes").mkdir()
    (notes / "Mill.md").write_text("It grinds.")
    for number in range(200):
        (notes / f"Empty {number}.md").write_text("")
    assert commands.run(["convert", str(notes), str(tmp_path / "out.json"), "--to", "world-info"]) == 0
    assert "” and 192 more)" in capsys.readouterr().err
