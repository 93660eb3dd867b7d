"""Fixing and silencing from the menu bar, and so from the command palette."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from studio.checks.problem import Problem
from studio.checks.rules import RULES
from studio.ui.problems.fixes import ProblemFixes
from studio.ui.widgets.basics import add_action, live_menu, menu_text


def fixes_menu(parent: QWidget, fixes: ProblemFixes, in_view: Callable[[], Sequence[Problem]]) -> QMenu:
    def fill(menu: QMenu) -> None:
        by_rule: defaultdict[str, list[Problem]] = defaultdict(list)
        by_fix: defaultdict[str, list[Problem]] = defaultdict(list)
        for problem in in_view():
            by_rule[f"Silence: {RULES[problem.rule].title}"].append(problem)
            if problem.fix:
                by_fix[f"Fix: {problem.fix.label}"].append(problem)
        for groups, remedy, icon_name in (
            (by_fix, fixes.fix, "wrench"),
            (by_rule, fixes.silence, "bell-slash"),
        ):
            for text, problems in groups.items():
                count = f" ({len(problems):,})" if len(problems) > 1 else ""
                add_action(menu, menu_text(text + count), partial(remedy, problems), icon_name)
            menu.addSeparator()
        if not by_rule:
            menu.addAction("The selection has no problems").setEnabled(False)

    return live_menu(parent, fill, "Fi&x or silence")
