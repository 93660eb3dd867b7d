import ast
from pathlib import Path

import studio.ui
from studio.ui.theme.icons import icon

# The functions that take an icon's name, and at which position.
TAKERS = {
    "icon": 0, "tool_button": 0, "EmptyState": 0, "IconBadge": 0, "Symbol": 0, "show_icon": 0,
    "button": 2, "draw_icon": 2, "add_action": 3, "action": 4,
}  # fmt: skip


def icon_names(path):
    for call in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(call, ast.Call):
            position = TAKERS.get(getattr(call.func, "id", getattr(call.func, "attr", "")))
            given = [each.value for each in call.keywords if each.arg == "icon_name"]
            given += [] if position is None else call.args[position : position + 1]
            for each in given:
                choices = (each.body, each.orelse) if isinstance(each, ast.IfExp) else (each,)
                yield from (one.value for one in choices if isinstance(one, ast.Constant) and one.value)


def test_every_icon_that_the_window_names_exists(qapp):
    """A wrong name would otherwise show only when its menu or state first appears."""
    names = {name for path in Path(studio.ui.__file__).parent.rglob("*.py") for name in icon_names(path)}
    assert len(names) > 50
    assert not any(icon(name).isNull() for name in names)
