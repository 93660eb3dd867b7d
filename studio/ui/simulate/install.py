"""Adds the Simulate workspace and its actions."""

from functools import partial

from PySide6.QtWidgets import QApplication

from studio.engine.results import Mark
from studio.lore.chat import Message
from studio.lore.entry import Entry
from studio.ui.feature import Shell
from studio.ui.simulate.budget_dialog import BudgetDialog
from studio.ui.simulate.workspace import SimulateWorkspace
from studio.ui.theme.shortcuts import NEXT_TURN, PREVIOUS_TURN
from studio.ui.tree.panel import TreePanel
from studio.workflows.travel.deliveries import Delivery


def install(shell: Shell) -> None:
    navigator, add, tree = shell.session.navigator, shell.registry.add, shell.part(TreePanel).tree
    workspace = SimulateWorkspace(shell.session, shell.engine)
    pane, commands = workspace.turn_pane, workspace.commands
    shell.add_workspace("simulate", "Simulate", workspace, workspace.view_tabs)

    def play() -> None:
        navigator.to_turn.emit(shell.engine.replays.turn, None)
        workspace.timeline.toggle_playing()

    def show_message(record_id: str, start: int = 0, end: int | None = None) -> None:
        if message := shell.session.library.find(Message, record_id):
            if shell.session.setup.chat_id != message.chat_id:
                shell.session.choose(chat_id=message.chat_id, books={})
            shell.show_workspace("simulate")
            workspace.show_view("turns")
            workspace.chat_pane.point_at(Mark(message.id, start, len(message.text) if end is None else end))

    def edit_budget() -> None:
        BudgetDialog(QApplication.activeModalWidget() or shell, shell.session, shell.engine).present()

    def show_travel(delivery: Delivery | None = None) -> None:
        shell.show_workspace("simulate")
        workspace.show_view("travel")
        if delivery:
            workspace.travel_view.show_export(delivery)

    def follow_tree() -> None:
        if workspace.isVisible() and (entry := tree.only_selected(Entry)) and entry.id != pane.entry_id:
            pane.focus_on(entry.id)

    add("simulate.previous", "&Previous turn", partial(pane.step, -1), "caret-left", PREVIOUS_TURN)
    add("simulate.next", "&Next turn", partial(pane.step, 1), "caret-right", NEXT_TURN)
    add("simulate.play", "P&lay through the turns", play, "play", "F5")
    add("simulate.paste", "Paste &messages…", commands.paste, "clipboard")
    add("simulate.scenario", "Save as a s&cenario…", commands.save_scenario, "floppy-disk")
    add("simulate.profile", "Profile &settings…", workspace.setup_bar.edit_profile, "sliders-horizontal")
    navigator.to_budget.connect(add("simulate.budget", "&Budget…", edit_budget, "gauge").trigger)
    add("simulate.travel", "&Does it travel?", show_travel, "globe")
    navigator.to_travel.connect(show_travel)
    tests = add("simulate.tests", "Show the tests", partial(workspace.show_view, "tests"))
    tune = add("simulate.tune", "Show the &tuner", partial(workspace.show_view, "tune"))
    fit = add("simulate.fit", "Make it &fit", partial(workspace.tune, make_it_fit=True), "magic-wand")
    for signal in (navigator.to_turn, navigator.to_chat, tests.triggered, tune.triggered, fit.triggered):
        signal.connect(lambda: shell.show_workspace("simulate"))
    navigator.to_chat.connect(lambda: workspace.chat_pane.composer.box.setFocus())
    navigator.to_record.connect(show_message)
    navigator.to_passage.connect(show_message)
    tree.picked.connect(follow_tree)
