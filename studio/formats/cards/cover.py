"""A picture for a card that has none: hills at dusk, in colours drawn from its name."""

import colorsys
import math
import random
import struct
import zlib

from studio.formats.io import png

_WIDTH, _HEIGHT = 400, 600
_SKY_SHADES = 200
_HILLS = 4
_MOON = _SKY_SHADES + _HILLS


def make_cover(name: str) -> bytes:
    chance = random.Random(name.encode("utf-8", "replace"))
    palette = _palette(chance.random())
    pixels = bytearray(b"".join(bytes([y * _SKY_SHADES // _HEIGHT]) * _WIDTH for y in range(_HEIGHT)))
    _paint_moon(pixels, chance.randrange(90, 310), chance.randrange(120, 220), 42)
    for hill in range(_HILLS):
        _paint_hill(pixels, hill, chance)
    rows = b"".join(b"\0" + pixels[start : start + _WIDTH] for start in range(0, len(pixels), _WIDTH))
    parts = {
        b"IHDR": struct.pack(">IIBBBBB", _WIDTH, _HEIGHT, 8, 3, 0, 0, 0),
        b"PLTE": palette,
        b"IDAT": zlib.compress(rows),
        b"IEND": b"",
    }
    return png.SIGNATURE + b"".join(png.make_chunk(kind, body) for kind, body in parts.items())


def _palette(tint: float) -> bytes:
    hue = 0.5 + 0.3 * tint  # teal to violet
    night, glow = colorsys.hls_to_rgb(hue, 0.2, 0.5), (1.0, 0.78, 0.6)
    shares = (min(1.0, 1.5 * shade / _SKY_SHADES) ** 1.6 for shade in range(_SKY_SHADES))
    sky = [
        [dark + (light - dark) * share for dark, light in zip(night, glow, strict=True)] for share in shares
    ]
    hills = [colorsys.hls_to_rgb(hue, 0.46 - 0.115 * hill, 0.2 + 0.07 * hill) for hill in range(_HILLS)]
    return bytes(round(255 * part) for colour in (*sky, *hills, (1.0, 0.96, 0.86)) for part in colour)


def _paint_moon(pixels: bytearray, x: int, y: int, radius: int) -> None:
    for rise in range(-radius, radius):
        half = round(math.sqrt(radius**2 - (rise + 0.5) ** 2))
        middle = (y + rise) * _WIDTH + x
        pixels[middle - half : middle + half] = bytes([_MOON]) * (2 * half)


def _paint_hill(pixels: bytearray, hill: int, chance: random.Random) -> None:
    long, short = chance.uniform(0, math.tau), chance.uniform(0, math.tau)
    for x in range(_WIDTH):
        top = round(385 + 52 * hill + 22 * math.sin(x / 75 + long) + 7 * math.sin(x / 29 + short))
        pixels[top * _WIDTH + x :: _WIDTH] = bytes([_SKY_SHADES + hill]) * (_HEIGHT - top)
