"""Adds the Problems workspace, and the menu that fixes and silences problems."""

from collections import defaultdict
from functools import partial

from PySide6.QtWidgets import QMenu

from studio.checks.problem import Problem
from studio.ui.feature import Shell
from studio.ui.problems.workspace import TITLE, ProblemsWorkspace
from studio.ui.tree.items import entries_in
from studio.ui.tree.panel import TreePanel
from studio.ui.widgets.menus import add_action, menu_text


def install(shell: Shell) -> None:
    workspace = ProblemsWorkspace(shell.session, shell.engine)
    fixes, tree = workspace.fixes, shell.part(TreePanel).tree
    shell.add_workspace("problems", TITLE, workspace)
    workspace.title_changed.connect(partial(shell.set_title, "problems"))

    def fill(menu: QMenu) -> None:
        by_rule: defaultdict[str, list[Problem]] = defaultdict(list)
        by_fix: defaultdict[str, list[Problem]] = defaultdict(list)
        for problem in workspace.in_view(entries_in(tree.selected_items())):
            by_rule[f"Silence: {problem.rule.title}"].append(problem)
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

    shell.registry.add_live_menu("problems.fixes", "Fi&x or silence", fill)
