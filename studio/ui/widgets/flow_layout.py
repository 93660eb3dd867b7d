"""Lays widgets out like words in a paragraph."""

from PySide6.QtCore import QRect, QSize
from PySide6.QtWidgets import QLayout, QLayoutItem, QWidget


class FlowLayout(QLayout):
    def __init__(self, spacing: int = 4, *, last_fills_line: bool = False) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self._last_fills_line = last_fills_line
        self.setSpacing(spacing)
        self.setContentsMargins(0, 0, 0, 0)

    def insert_widget(self, index: int, widget: QWidget) -> None:
        self.addWidget(widget)
        self._items.insert(index, self._items.pop())

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if 0 <= index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        boxes = self._boxes(QRect(0, 0, width, 0))
        return max((box.bottom() + 1 for box in boxes), default=0) + self.contentsMargins().bottom()

    def sizeHint(self) -> QSize:
        return QSize(120, self.heightForWidth(2**20))

    def setGeometry(self, rect: QRect) -> None:
        super().setGeometry(rect)
        for item, box in zip(self._items, self._boxes(rect), strict=True):
            item.setGeometry(box)

    def _boxes(self, rect: QRect) -> list[QRect]:
        area = rect.marginsRemoved(self.contentsMargins())
        sizes = [item.sizeHint() for item in self._items]
        height = max((size.height() for size in sizes), default=0)
        x, y, boxes = area.left(), area.top(), []
        for index, size in enumerate(sizes):
            fills = self._last_fills_line and index == len(sizes) - 1
            width = min(self._items[index].minimumSize().width() if fills else size.width(), area.width())
            if x > area.left() and x + width > area.right() + 1:
                x, y = area.left(), y + height + self.spacing()
            boxes.append(QRect(x, y, area.right() + 1 - x if fills else width, height))
            x += width + self.spacing()
        return boxes
