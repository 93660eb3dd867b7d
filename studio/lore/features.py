"""What hosts can do. Each declares its features once, for its checks and for the notices of an export."""

from enum import Flag, auto


class Feature(Flag):
    """Something that one host does and another does not."""

    REGEX_KEYS = auto()
    BLANK_KEYS = auto()  # it does not drop them
    MACROS = auto()
    CHANCE = auto()
    GROUPS = auto()
    FILTERS = auto()  # by character and kind of generation
    VECTORS = auto()
    AUTOMATION = auto()
    WAITING_FOR_RECURSION = auto()
    RECURSION_SWITCHES = auto()
    OWN_WHOLE_WORDS = auto()  # each entry can decide for itself
    ASCII_WORDS = auto()  # its whole-word rule knows no other letters
    LINKED_BOOKS = auto()  # a book that a card names takes the place of the card's own
    ALWAYS_ON = auto()
    SECONDARY_KEYS = auto()
    WILDCARDS = auto()
    LETTER_CASE = auto()  # an entry can ask for it to match
    TIMERS = auto()  # sticky and cooldown
    DELAY = auto()
    POSITIONS = auto()
    OWN_DEPTH = auto()
    IGNORING_BUDGET = auto()
    CARD_SOURCES = auto()  # an entry can have the card or the persona scanned
    BOOK_SETTINGS = auto()  # it follows a book's own depth, budget and recursion
    PRIORITY = auto()  # an entry can have one for the budget, apart from its order
    DECORATORS = auto()  # it follows those that say what a field does
