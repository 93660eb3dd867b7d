"""Which part of the map is in view. Points are complex numbers, which are quick to add and turn."""

from dataclasses import dataclass

from studio.ui.map.data import MapNode


@dataclass
class Camera:
    zoom: float = 1
    origin: complex = 0j  # where the scene's 0 is on the screen

    def to_screen(self, at: complex) -> complex:
        return at * self.zoom + self.origin

    def to_scene(self, point: complex) -> complex:
        return (point - self.origin) / self.zoom

    def radius(self, node: MapNode) -> float:
        return node.radius * min(max(float(self.zoom**0.7), 0.25), 1.2)
