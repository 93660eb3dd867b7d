"""Pictures that are not PNG, as other applications' cards have them."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from studio.formats.codec import FormatError, NoticeCollector

if TYPE_CHECKING:
    from PIL.Image import Image

_MOST_PIXELS = 50_000_000


@contextmanager
def opened_picture(data: bytes) -> Iterator["Image"]:
    from PIL import Image  # slow to import

    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP", "GIF")) as picture:
            yield picture
    except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError):
        raise FormatError("the picture is damaged or too large.") from None


def as_png(data: bytes, notices: NoticeCollector) -> bytes | None:
    """Copies the pixels alone, so that no old card travels on inside the picture."""
    try:
        with opened_picture(data) as picture:
            if picture.width * picture.height <= _MOST_PIXELS:
                pixels, saved = (
                    picture.convert("RGBA" if picture.has_transparency_data else "RGB"),
                    io.BytesIO(),
                )
                pixels.info.clear()
                pixels.save(saved, "PNG")
                return saved.getvalue()
    except FormatError:
        pass
    notices.loss("The picture is damaged or too large, and was left out.")
    return None
