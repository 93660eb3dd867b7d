"""Where a fired entry's text goes, in terms that all hosts share."""

from enum import Enum, auto
from typing import NamedTuple


class Spot(Enum):
    BEFORE_CHAT = auto()  # anywhere among the card's texts
    FROM_NEWEST = auto()  # in the chat, at a depth
    FROM_OLDEST = auto()
    BY_NOTE = auto()
    ON_REQUEST = auto()  # where a macro, a template or another entry says
    NOWHERE = auto()


class Landing(NamedTuple):
    text: str  # as the model gets it
    spot: Spot = Spot.BEFORE_CHAT
    depth: int = 0  # in messages, from the end of the chat that the spot names
