"""Writes names on the map, wherever there is still room."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from studio.analysis.map.layout import CELL_WIDTH
from studio.ui.map.data import Camera, MapNode
from studio.ui.theme.theme import color, faded

_GRAIN = 6  # of the grid on which room is claimed, in pixels
_STRONG_PULL = 0.4
_NARROWEST = 64

_Grains = set[tuple[int, int]]


class Labels:
    def __init__(self, painter: QPainter, camera: Camera, clearance: Callable[[MapNode], float]) -> None:
        self._painter, self._camera, self._clearance = painter, camera, clearance
        self._claimed: _Grains = set()
        self._dots: dict[tuple[int, int], MapNode] = {}
        self.written: set[str] = set()

    def keep_clear(self, nodes: Iterable[MapNode]) -> None:
        for node in nodes:
            at = self._camera.to_screen(node.at)
            self._dots[int(at.real) // _GRAIN, int(at.imag) // _GRAIN] = node

    def write_captions(self, captions: Iterable[tuple[complex, str]]) -> None:
        metrics = self._painter.fontMetrics()
        self._painter.setPen(color("muted"))
        for at, caption in captions:
            spot = self._camera.to_screen(at)
            self._place(caption, spot.real, [int(spot.imag) - metrics.height()], None)

    def write(self, nodes: Iterable[MapNode], role: str, halo: int = 0) -> None:
        """Writes a label below its entry, or above if it has room or crosses fewer links there."""
        metrics = self._painter.fontMetrics()
        unlinked_room = max(int(CELL_WIDTH * self._camera.zoom) - 2 * _GRAIN, _NARROWEST)
        self._painter.setPen(color(role))
        for node in (node for node in nodes if node.id not in self.written):
            at, gap = self._camera.to_screen(node.at), self._clearance(node) + halo + 1
            tops, text = [int(at.imag + gap), int(at.imag - gap) - metrics.height()], node.label
            if not (node.edges or halo):
                tops, text = tops[:1], metrics.elidedText(text, Qt.TextElideMode.ElideRight, unlinked_room)
            if self._place(text, at.real, tops[::-1] if node.pull > _STRONG_PULL else tops, node):
                self.written.add(node.id)

    def _place(self, text: str, middle: float, tops: list[int], owner: MapNode | None) -> bool:
        metrics = self._painter.fontMetrics()
        width, height = metrics.horizontalAdvance(text) + 4, metrics.height()
        left, room = int(middle - width / 2), self._painter.window().width()
        if 0 <= middle <= room:  # the name of an entry in view is not cut off by the edge
            left = max(min(left, room - width), 0)
        columns = range(left // _GRAIN, (left + width) // _GRAIN + 1)
        for top in tops:
            rows = range((top + 2) // _GRAIN, (top + height - 2) // _GRAIN + 1)
            grains = {(x, y) for x in columns for y in rows}
            covered = (self._dots[each] for each in self._dots.keys() & grains)
            if self._claimed.isdisjoint(grains) and all(node is owner for node in covered):
                self._claimed |= grains
                self._painter.fillRect(left, top + 2, width, height - 3, faded("surface", 0.78))
                self._painter.drawText(left + 2, top + metrics.ascent(), text)
                return True
        return False
