"""A CHARX card with its files."""

import json
import random

from tests.formats.making import PICTURE, card, card_entry, zipped

ICON, SMILE = "assets/icon/images/1.png", "assets/emotion/images/笑.webp"


JPEG = b"\xff\xd8\xff\xe0 a picture \xff\xd9"


FILES = {
    ICON: PICTURE,
    SMILE: random.Random(1).randbytes(999),
    "x_meta/1.json": b"{}",
    "module.risum": b"o\0",
}


def asset(kind, name, path):
    return {"type": kind, "uri": f"embeded://{path}", "name": name, "ext": path.rpartition(".")[2]}


CARD = card(card_entry(), version=3, assets=[asset("icon", "main", ICON), asset("emotion", "joy", SMILE)])


def charx(document=CARD, files=FILES):
    return zipped({**files, "card.json": json.dumps(document)})
