from PySide6.QtGui import QImage, QPainter

from studio.ui.map.data import Camera
from studio.ui.map.drawing import Labels


def test_a_name_at_the_edge_is_written_whole(qapp):
    def written_width(x):
        image = QImage(400, 60, QImage.Format.Format_ARGB32)
        image.fill(0)
        with QPainter(image) as painter:
            Labels(painter, Camera(), lambda _: 0).write_captions([(complex(x, 40), "The long ferry")])
        return sum(any(image.pixel(column, row) for row in range(60)) for column in range(400))

    assert written_width(2) == written_width(398) == written_width(200) > 0
