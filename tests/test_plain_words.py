"""Many users read English as a second language, so these phrases stay out of what they see."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
INSTEAD = {
    r"pass(es|ed)? (it )?over": "ignores",
    r"mend(s|ed)?": "repairs",
    r"at hand": "available",
    r"takes? (no )?part": "is used",
    r"prints? later": "goes lower in the prompt",
    r"set aside": "ignored",
    r"(held|holds?) (it )?back": "blocked",
    r"stands? in for": "replaces",
    r"runs? away|outruns?": "is too slow",
    r"always[ -]on": "constant",
    r"for good": "permanently",
    r"afresh|anew": "again",
    r"slips?": "contradiction",
    r"sought": "searched for",
    r"(comes?|came) into play": "is not silent",
    r"quirks?": "unusual rule",
}
FOR_DEVELOPERS = {"architecture.md", "contributing.md", "performance.md"}
# These files spell what is stored, which must stay as it is.
STORED = {
    "sheet_cells.py": "Always on",
    "document.py": "Always on",
    "titles.py": "always-on",
    "handbook.toml": '"always-on"',
}


def strings_in(path):
    """Docstrings and names such as `no-match` are not shown to users."""
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    docstrings = {each.value for each in nodes if isinstance(each, ast.Expr)}
    values = (each.value for each in nodes if isinstance(each, ast.Constant) and each not in docstrings)
    return [each for each in values if isinstance(each, str) and not re.fullmatch(r"[a-z_.-]+", each)]


def prose_in(path):
    """Leaves out names in backticks, which are stable."""
    return " ".join(re.sub(r"`[^`\n]*`", "", path.read_text("utf-8")).split())


def test_no_string_or_page_has_a_phrase_to_avoid():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("resources/handbook/*.toml")]
    texts = {each: prose_in(each) for each in pages if each.name not in FOR_DEVELOPERS}
    texts |= {each: "\n".join(strings_in(each)) for each in ROOT.glob("studio/**/*.py")}
    found = [
        f"{path.relative_to(ROOT)}: “{match[0]}”, where “{better}” is plainer"
        for path, text in texts.items()
        for phrase, better in INSTEAD.items()
        if (match := re.search(rf"(?i)\b({phrase})\b", text.replace(STORED.get(path.name, ""), "")))
    ]
    assert not found, "\n".join(found)
