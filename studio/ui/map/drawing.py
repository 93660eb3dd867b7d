"""Draws one frame of the map. The more that is in view, the plainer each part of it."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from PySide6.QtCore import QLineF, QPointF, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from studio.analysis.map.layout import CELL_WIDTH
from studio.ui.map.data import Camera, Edge, Firings, MapNode, MapView, Stroke, as_point
from studio.ui.theme.icons import draw_icon
from studio.ui.theme.symbols import OUTCOMES
from studio.ui.theme.theme import color, faded, small_font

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


_MOST_CURVES = 350
_MOST_ARROWS = 900
_MOST_SHAPES = 400
_MOST_ROUND_DOTS = 2000
_MOST_EMPHASISED = 200
_MOST_LABELS_TRIED = 260
_ARROWS_FROM_ZOOM = 0.3
_ALL_LABELS_FROM_ZOOM = 0.3
_HUB_LABELS = 14
_MARGIN = 90
_DASHES = {Stroke.CONDITIONAL: [5.0, 4.0], Stroke.IDLE: [1.5, 2.5]}
_BEND = 0.13j
_NO_PEN = QPen(Qt.PenStyle.NoPen)


class Frame:
    def __init__(
        self, painter: QPainter, scene: MapView, camera: Camera, lit: list[MapNode], firings: Firings | None
    ) -> None:
        """`lit` are the selected entry, and the one under the mouse."""
        self._painter, self._scene, self._camera, self._lit, self._firings = (
            painter,
            scene,
            camera,
            lit,
            firings,
        )
        size = painter.window()
        low = camera.to_scene(complex(-_MARGIN, -_MARGIN))
        high = camera.to_scene(complex(size.width() + _MARGIN, size.height() + _MARGIN))
        left, top, right, bottom = low.real, low.imag, high.real, high.imag
        nodes = scene.nodes.values()
        self._visible = [
            node for node in nodes if left < node.at.real < right and top < node.at.imag < bottom
        ]
        verdicts = firings.verdicts if firings else {}
        self._judged = [node for node in self._visible if node.id in verdicts][:_MOST_SHAPES]
        self._is_curved = len(scene.edges) <= _MOST_CURVES
        self.labelled: list[str] = []

    def draw(self) -> None:
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._draw_links()
        for edge in islice((edge for node in self._lit for edge in node.edges), _MOST_EMPHASISED):
            self._draw_edge(edge, color("accent"), 1.5 if self._is_curved else 1)
        for edge in islice(self._fired_edges(), _MOST_EMPHASISED):
            self._draw_edge(edge, color("good"), 2.6 if self._camera.zoom > _ARROWS_FROM_ZOOM else 1.5)
        self._draw_nodes()
        self._draw_labels()

    def _fired_edges(self) -> Iterator[Edge]:
        for target, source in self._firings.feeders.items() if self._firings else ():
            node = self._scene.nodes.get(target)
            yield from (edge for edge in (node.edges if node else ()) if edge.source.id == source)

    def _link_color(self, stroke: Stroke, in_cycle: bool) -> QColor:
        """Returns a link's colour, which is fainter the more links of its kind there are."""
        count = len(self._scene.lines[stroke, in_cycle])
        strength = min(max(1.5 * len(self._scene.nodes) / count, 0.2), 1)
        if stroke is Stroke.IDLE:
            return faded("faint", strength * 0.75)
        return faded("warning" if in_cycle else "muted", strength * (0.8 if self._is_curved else 0.6))

    def _draw_links(self) -> None:
        colors = {kind: self._link_color(*kind) for kind in self._scene.lines}
        if self._is_curved:
            for edge in self._scene.edges:
                self._draw_edge(edge, colors[edge.stroke, edge.in_cycle], 1)
            return
        painter = self._painter
        self._enter_scene()
        for kind, lines in self._scene.lines.items():
            painter.setPen(pen_for(colors[kind], 1, kind[0]))
            painter.drawLines(lines)
        painter.resetTransform()
        if self._camera.zoom >= _ARROWS_FROM_ZOOM:
            self._draw_arrows()

    def _draw_arrows(self) -> None:
        barbs: dict[bool, list[QLineF]] = {False: [], True: []}
        edges = ((node, edge) for node in reversed(self._visible) for edge in node.edges[:_MOST_EMPHASISED])
        arriving = (edge for node, edge in edges if edge.target is node and edge.stroke is not Stroke.IDLE)
        for source, target, _, in_cycle in islice(arriving, _MOST_ARROWS):
            heading = _unit(target.at - source.at)
            tip = self._camera.to_screen(target.at) - heading * self._clearance(target)
            ends = (tip - heading * complex(6, side) for side in (-3, 3))
            barbs[in_cycle] += [QLineF(tip.real, tip.imag, end.real, end.imag) for end in ends]
        for in_cycle, lines in barbs.items():
            self._painter.setPen(pen_for(color("warning" if in_cycle else "muted"), 1))
            self._painter.drawLines(lines)

    def _draw_edge(self, edge: Edge, ink: QColor, width: float) -> None:
        """A curve bends to its right, so the two links of a pair stay apart."""
        painter, camera = self._painter, self._camera
        start, end = camera.to_screen(edge.source.at), camera.to_screen(edge.target.at)
        middle = (start + end) / 2 + (end - start) * (_BEND if self._is_curved else 0)
        heading = _unit(end - middle)
        tip = end - heading * self._clearance(edge.target)
        size = 0 if edge.stroke is Stroke.IDLE else (5.5 + width * 1.5) * min(max(camera.zoom * 1.5, 0.5), 1)
        path = QPainterPath(as_point(start))
        path.quadTo(as_point(middle), as_point(tip - heading * size))
        painter.strokePath(path, pen_for(ink, width, edge.stroke))
        if edge.stroke is Stroke.IDLE:
            return
        painter.setPen(_NO_PEN)
        painter.setBrush(ink)
        corners = (0, complex(size, size * 0.42), complex(size, -size * 0.42))
        painter.drawConvexPolygon([as_point(tip - heading * corner) for corner in corners])

    def _clearance(self, node: MapNode) -> float:
        return self._radius(node) + (2 if node.cycle is None else 4.5)

    def _radius(self, node: MapNode) -> float:
        radius = self._camera.radius(node)
        least = 10 if self._camera.zoom > _ARROWS_FROM_ZOOM else 6
        return max(radius, least) if self._has_badge(node) else radius

    def _has_badge(self, node: MapNode) -> bool:
        return self._firings is not None and node.id in self._firings.verdicts

    def _draw_nodes(self) -> None:
        painter = self._painter
        shapes = self._visible
        if len(shapes) > _MOST_SHAPES:
            self._draw_dots()
            shapes = [node for node in shapes if node.cycle is not None][:_MOST_SHAPES]
        painter.setPen(_NO_PEN)
        for node in self._lit:
            painter.setPen(pen_for(color("accent"), 1.5))
            painter.setBrush(faded("accent", 0.2))
            reach = self._radius(node) + 7
            painter.drawEllipse(as_point(self._camera.to_screen(node.at)), reach, reach)
        for node in (*shapes, *self._lit):
            self._draw_shape(node)
        for node in self._judged:
            self._draw_badge(node)

    def _draw_dots(self) -> None:
        is_round = len(self._scene.nodes) <= _MOST_ROUND_DOTS
        self._enter_scene()
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing, is_round)
        for role, dots in self._scene.dots.items():
            pen = pen_for(color(role), max(14 * self._camera.zoom**0.7, 2))
            pen.setCapStyle(Qt.PenCapStyle.RoundCap if is_round else Qt.PenCapStyle.SquareCap)
            self._painter.setPen(pen)
            self._painter.drawPoints(dots)
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._painter.resetTransform()

    def _draw_shape(self, node: MapNode) -> None:
        painter, at, radius = self._painter, self._camera.to_screen(node.at), self._radius(node)
        if node.cycle is not None:
            painter.setPen(pen_for(color("warning"), 1))
            painter.setBrush(color("surface"))
            painter.drawEllipse(as_point(at), radius + 2.8, radius + 2.8)
        painter.setPen(_NO_PEN)
        painter.setBrush(color(node.role))
        if node.is_constant and not self._has_badge(node):
            painter.drawConvexPolygon([as_point(at + radius * 1.25 * way) for way in (1, 1j, -1, -1j)])
        else:
            painter.drawEllipse(as_point(at), radius, radius)

    def _draw_badge(self, node: MapNode) -> None:
        assert self._firings
        symbol = OUTCOMES[self._firings.verdicts[node.id].outcome]
        at, radius = self._camera.to_screen(node.at), round(self._radius(node))
        x, y = round(at.real), round(at.imag)
        self._painter.setPen(_NO_PEN)
        for ink, reach in ((faded(symbol.color, 0.22), radius * 1.7), (color("surface"), radius + 0.5)):
            self._painter.setBrush(ink)
            self._painter.drawEllipse(QPointF(x, y), reach, reach)
        box = QRect(x - radius, y - radius, 2 * radius, 2 * radius)
        draw_icon(self._painter, box, symbol.icon, symbol.color)

    def _draw_labels(self) -> None:
        """Draws the most important labels first, and leaves out any that would cover another."""
        labels = Labels(self._painter, self._camera, self._clearance)
        is_close = self._camera.zoom >= _ALL_LABELS_FROM_ZOOM
        most = _MOST_LABELS_TRIED if is_close else _HUB_LABELS
        self._painter.setFont(small_font(bold=True))
        labels.write(self._lit, "text", halo=4)
        labels.write_captions(self._scene.captions)
        self._painter.setFont(small_font())
        labels.keep_clear(self._visible[:_MOST_SHAPES] if is_close else self._judged)
        near = [end for node in self._lit for edge in node.edges[:40] for end in edge[:2]]
        labels.write([*self._judged[:most], *near], "text")
        labels.write(self._visible[:most], "muted" if self._firings else "text")
        self.labelled = list(labels.written)

    def _enter_scene(self) -> None:
        self._painter.translate(as_point(self._camera.origin))
        self._painter.scale(self._camera.zoom, self._camera.zoom)


def pen_for(ink: QColor, width: float, stroke: Stroke = Stroke.SURE) -> QPen:
    pen = QPen(ink, width)
    pen.setCosmetic(True)
    if stroke in _DASHES:
        pen.setDashPattern(_DASHES[stroke])
    return pen


def _unit(vector: complex) -> complex:
    return vector / (abs(vector) or 1)
