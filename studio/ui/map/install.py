"""Adds the Map workspace."""

from studio.ui.feature import Shell
from studio.ui.map.workspace import MapWorkspace
from studio.ui.tree.panel import TreePanel


def install(shell: Shell) -> None:
    workspace = MapWorkspace(shell.session, shell.engine, shell.part(TreePanel))
    shell.add_workspace("map", "Map", workspace)

    def show_neighbours() -> None:
        shell.show_workspace("map")
        workspace.show_neighbours()

    shell.registry.add("map.neighbours", "Show &neighbours on the map", show_neighbours, "share-network")
    shell.session.navigator.to_map.connect(show_neighbours)
