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
from studio.workflows.problems.fixes import choices


def install(shell: Shell) -> None:
    workspace = ProblemsWorkspace(shell.session, shell.engine)
    fixes, tree = workspace.fixes, shell.part(TreePanel).tree
    shell.add_workspace("problems", TITLE, workspace)
    workspace.title_changed.connect(partial(shell.set_title, "problems"))

    def fill(menu: QMenu) -> None:
        by_rule: defaultdict[str, list[Problem]] = defaultdict(list)
        for problem in workspace.in_view(entries_in(tree.selected_items())):
            by_rule[problem.rule.title].append(problem)
        for problems in by_rule.values():
            fixes.offer(((f"Fix: {text}", chosen) for text, chosen in choices(problems).items()), menu)
            menu.addSeparator()
        for title, problems in by_rule.items():
            count = f" ({len(problems):,})" if len(problems) > 1 else ""
            add_action(
                menu, menu_text(f"Silence: {title}{count}"), partial(fixes.silence, problems), "bell-slash"
            )
        if not by_rule:
            menu.addAction("The selection has no problems").setEnabled(False)

    shell.registry.add_live_menu("problems.fixes", "Fi&x or silence", fill)
