"""Every fixed menu, as a list of ids. The palette offers what the menu bar holds."""

from PySide6.QtWidgets import QMenuBar

from studio.ui.core.actions import ActionRegistry
from studio.ui.widgets.menus import fill_menu

SEPARATOR = "|"
MENU_BAR = ("file", "edit", "add", "simulate", "story", "sillytavern", "view", "help")
_ROWS = "tree.cut tree.copy tree.paste tree.duplicate |"
_SELECTION = f"{_ROWS} tree.rename tree.toggle tree.star tree.delete | merge.move merge.copy merge.join"
# By id: the title, and the ids of its items. A submenu comes before the menu that holds it.
MENUS = {
    "file": (
        "&File",
        """project.new project.open project.recent project.copy project.restore |
        files.import files.import-notes files.paste-notes files.import-cards files.import-terva
        files.linked | files.export files.publish | window.quit""",
    ),
    "edit": (
        "&Edit",
        f"""history.undo history.redo | {_SELECTION} | problems.fixes tree.search write.replace
        write.spelling | history.versions history.take-snapshot history.snapshots history.deleted""",
    ),
    "add": ("&Add", "add.entry add.folder add.book | add.card add.persona"),
    "simulate": (
        "&Simulate",
        """simulate.previous simulate.next simulate.play | simulate.travel simulate.tune simulate.fit |
        simulate.paste simulate.scenario | simulate.budget simulate.profile""",
    ),
    "story.files": (
        "Imp&ort and export",
        "ledger.import ledger.export-csv ledger.export-md | memories.import memories.export | minds.export",
    ),
    "story": (
        "S&tory",
        """story.new-scene story.scenes-from-chat | ledger.record ledger.new-entity
        ledger.status ledger.write-state |
        memories.new minds.new memories.embeddings | llm.scene llm.stale llm.chat llm.review llm.settings |
        arcs.bake story.files | story.new story.from-chat story.rename story.delete""",
    ),
    "sillytavern": (
        "Sill&yTavern",
        """sillytavern.open sillytavern.update sillytavern.send | sillytavern.vectors |
        sillytavern.relink sillytavern.unlink""",
    ),
    "view.theme": ("&Theme", "theme.system theme.light theme.dark"),
    "view": (
        "&View",
        """workspace.write workspace.simulate workspace.story workspace.map workspace.problems |
        palette.go-to palette.run tree.focus tree.hide write.follow-key map.neighbours | tree.filter |
        zoom.in zoom.out zoom.reset | view.theme""",
    ),
    "help": ("&Help", "help.tour help.manual help.shortcuts handbook.open | window.about"),
    "ledger.more": (
        "",
        """ledger.new-entity ledger.status ledger.write-state |
        ledger.import ledger.export-csv ledger.export-md""",
    ),
    "context.tree": (
        "",
        f"""add.entry add.folder add.book | {_SELECTION} history.versions |
        files.export files.publish sillytavern.send""",
    ),
    "context.rows": ("", f"{_ROWS} tree.delete"),
    "context.no-rows": ("", "add.entry tree.paste"),
}


def fill_menus(bar: QMenuBar, registry: ActionRegistry) -> None:
    """Fills the menus and the bar. With no project open, most ids have no action and are left out."""
    known = registry.by_id
    for menu_id, (title, ids) in MENUS.items():
        items = [known.get(each) for each in ids.split() if each == SEPARATOR or each in known]
        if any(items):
            fill_menu(registry.menu(menu_id), *items).setTitle(title)
    bar.addActions([known[each] for each in MENU_BAR if each in known])
