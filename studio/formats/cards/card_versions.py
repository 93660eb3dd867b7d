"""Character cards: V1, V2 and V3, each as JSON or inside a PNG."""

from studio.formats.books.dialects import CARD
from studio.formats.cards.reader import card_target, read_card, version_of
from studio.formats.cards.writer import write_card
from studio.formats.codec import Codec, Format


def _codec(version: int) -> Codec:
    return Codec(
        Format(
            card_target(version).format,
            f"Character card V{version}",
            (".png", ".json"),
            holds_card=True,
            holds_book=version > 1,
            family=CARD.family,
        ),
        lambda source: read_card(source, version),
        lambda export, notices: write_card(export, version, notices),
        lambda document: version_of(document) == version,
    )


V1, V2, V3 = _codec(1), _codec(2), _codec(3)
