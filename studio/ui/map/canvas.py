"""The map itself: pan, zoom and pick, by mouse and keyboard."""

import cmath
import math
from collections.abc import Callable

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QToolTip

from studio.ui.map.data import Camera, Firings, MapNode, MapView
from studio.ui.map.drawing import Frame
from studio.ui.theme.theme import color
from studio.ui.theme.zoom import ZoomingView
from studio.ui.widgets.basics import tooltip

_ZOOM_STEP = 1.35
_CLOSEST, _CLOSEST_FIT = 3, 1.25
_PAN_STEP = 80
_REACH = 7  # beyond a node's edge, in pixels
_KEY = Qt.Key
_WAYS: dict[int, complex] = {_KEY.Key_Left: -1, _KEY.Key_Right: 1, _KEY.Key_Up: -1j, _KEY.Key_Down: 1j}


class Canvas(ZoomingView):
    picked = Signal(str)
    opened = Signal(str)

    def __init__(self, describe: Callable[[str], str]) -> None:
        super().__init__()
        self.scene, self.camera = MapView(), Camera()
        self.firings: Firings | None = None
        self.selected: str | None = None
        self.labelled: list[str] = []  # in the last frame
        self._describe = describe
        self._hovered: str | None = None
        self._clicked: str | None = None
        self._grip: complex | None = None  # where the mouse last was, while its button is down
        self._is_dragging = False
        self._is_fitted = True  # until the user moves, the view follows the window's size
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("Map of links")

    def show_scene(self, scene: MapView, *, fit: bool) -> None:
        self.scene = scene
        if fit:
            self.fit()
        self.update()

    def show_firings(self, firings: Firings | None) -> None:
        self.firings = firings
        self.update()

    def select(self, entry_id: str | None) -> None:
        """Brings it into view."""
        self.selected = entry_id
        if node := self.scene.nodes.get(entry_id or ""):
            self.setAccessibleDescription(self._describe(node.id))
            at = self.camera.to_screen(node.at)
            if not QRectF(self.rect()).contains(at.real, at.imag):
                self._pan((self._just_inside(at) if self._is_fitted else self._middle) - at)
        self.update()

    def fit(self, area: QRectF | None = None) -> None:
        self._is_fitted = area is None
        area = self.scene.fitted if area is None else area
        zoom = min(self._zoom_for(area), _CLOSEST_FIT)
        self.camera = Camera(zoom, self._middle - _as_complex(area.center()) * zoom)
        self.update()

    @property
    def outlook(self) -> list[float] | None:
        """Returns the zoom and the point in the middle, once the user has chosen them."""
        middle = self.camera.to_scene(self._middle)
        return None if self._is_fitted else [self.camera.zoom, middle.real, middle.imag]

    def return_to(self, zoom: float, x: float, y: float) -> None:
        """Unless the map has since changed so that nothing would be in view."""
        camera = Camera(zoom, self._middle - complex(x, y) * zoom)
        points = (camera.to_screen(node.at) for node in self.scene.nodes.values())
        if any(QRectF(self.rect()).contains(at.real, at.imag) for at in points):
            self.camera, self._is_fitted = camera, False
            self.update()

    def zoom(self, steps: int) -> None:
        if steps:
            self.zoom_by(_ZOOM_STEP**steps)
        else:
            self.fit()

    def zoom_by(self, factor: float, about: complex | None = None) -> None:
        about = self._middle if about is None else about
        held = self.camera.to_scene(about)
        furthest = min(self._zoom_for(self.scene.bounds), 1) / 2
        self.camera.zoom = min(max(self.camera.zoom * factor, furthest), _CLOSEST)
        self._pan(about - self.camera.to_screen(held))

    def paintEvent(self, event: QPaintEvent) -> None:
        ids = dict.fromkeys((self._hovered, self.selected))
        lit = [self.scene.nodes[each] for each in ids if each in self.scene.nodes and each]
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), color("surface"))
            frame = Frame(painter, self.scene, self.camera, lit, self.firings)
            frame.draw()
        self.labelled = frame.labelled

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._is_fitted:
            self.fit()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            entry_id = self._id_at(_as_complex(QPointF(event.pos())))
            QToolTip.showText(event.globalPos(), tooltip(self._describe(entry_id) if entry_id else ""), self)
            return True
        if isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self.zoom_by(1 + event.value(), _as_complex(event.position()))
            return True
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(_ZOOM_STEP ** (event.angleDelta().y() / 180), _as_complex(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip, self._clicked = _as_complex(event.position()), None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = _as_complex(event.position())
        if self._grip is None:
            self._hover(self._id_at(point))
        elif self._is_dragging or abs(point - self._grip) >= QApplication.startDragDistance():
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self._pan(point - self._grip)
            self._grip, self._is_dragging = point, True

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click = self._grip is not None and not self._is_dragging
        self._grip, self._is_dragging = None, False
        self.unsetCursor()
        if is_click and event.button() == Qt.MouseButton.LeftButton:
            self._clicked = self._id_at(_as_complex(event.position()))
            if self._clicked:
                self.picked.emit(self._clicked)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        # The first click may have moved the entry to the middle.
        if entry_id := self._clicked or self._id_at(_as_complex(event.position())):
            self.opened.emit(entry_id)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key in _WAYS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._step(_WAYS[key])
        elif key in _WAYS:
            self._pan(-_WAYS[key] * _PAN_STEP)
        elif key in (_KEY.Key_Plus, _KEY.Key_Equal, _KEY.Key_Minus):
            self.zoom(-1 if key == _KEY.Key_Minus else 1)
        elif key in (_KEY.Key_0, _KEY.Key_Home):
            self.fit()
        elif key in (_KEY.Key_Return, _KEY.Key_Enter) and self.selected:
            self.opened.emit(self.selected)
        else:
            super().keyPressEvent(event)

    @property
    def _middle(self) -> complex:
        return complex(self.width(), self.height()) / 2

    def _just_inside(self, point: complex) -> complex:
        """Moves a point to just inside the view, so that most of a fitted map stays in sight."""
        area = QRectF(self.rect()).adjusted(_PAN_STEP, _PAN_STEP / 2, -_PAN_STEP, -_PAN_STEP / 2)
        return complex(
            min(max(point.real, area.left()), area.right()), min(max(point.imag, area.top()), area.bottom())
        )

    def _zoom_for(self, area: QRectF) -> float:
        return min(max(self.width() - 60, 60) / area.width(), max(self.height() - 30, 60) / area.height())

    def _pan(self, by: complex) -> None:
        self.camera.origin += by
        self._is_fitted = False
        self.update()

    def _hover(self, entry_id: str | None) -> None:
        if entry_id != self._hovered:
            self._hovered = entry_id
            self.setCursor(Qt.CursorShape.PointingHandCursor if entry_id else Qt.CursorShape.ArrowCursor)
            self.update()

    def _id_at(self, point: complex) -> str | None:
        at = self.camera.to_scene(point)
        node = min(self.scene.nodes.values(), key=lambda node: abs(node.at - at), default=None)
        is_hit = node and abs(node.at - at) * self.camera.zoom <= self.camera.radius(node) + _REACH
        return node.id if node and is_hit else None

    def _step(self, way: complex) -> None:
        """Moves to the nearest entry that lies this way."""
        current = self.scene.nodes.get(self.selected or "")
        start = current.at if current else self.camera.to_scene(self._middle)

        def cost(node: MapNode) -> float:
            distance, angle = cmath.polar((node.at - start) / way)
            is_ahead = current is None or (distance and abs(angle) < math.pi / 2.2)
            return distance * (1 + 2 * abs(angle)) if is_ahead else math.inf

        nearest = min(self.scene.nodes.values(), key=cost, default=None)
        if nearest and cost(nearest) < math.inf:
            self.picked.emit(nearest.id)


def _as_complex(point: QPointF) -> complex:
    return complex(point.x(), point.y())
