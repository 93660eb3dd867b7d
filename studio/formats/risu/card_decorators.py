"""The decorators in the text of a card's entry, as our fields."""

from studio.formats.apps.app import Stated
from studio.formats.books.off_line import split_head
from studio.formats.risu.decorators import DEPTH, read_rules
from studio.formats.risu.translation import read_head, tested_keys
from studio.lore import fields
from studio.lore.record import JsonObject

# RisuAI does not read these from a card's fields.
_ONLY_AS_LINES = (fields.SCAN_DEPTH, fields.PREVENT_RECURSION, fields.EXCLUDE_RECURSION)


def decorators_as_fields(values: JsonObject, *, stays_in_card: bool) -> Stated:
    """Returns the changes to an entry. In a card, the lines that RisuAI still needs stay in the text."""
    text = fields.CONTENT.read(values)
    head, body = split_head(text)
    if not head:
        return {}
    # RisuAI follows both the field and the line for these, which one field cannot say.
    in_use: Stated = {
        fields.LOGIC: tested_keys(values),
        fields.PROBABILITY: fields.USE_PROBABILITY.read(values) and fields.PROBABILITY.read(values) != 100,
        fields.DELAY: fields.DELAY.read(values),
    }
    taken = [each for each, is_used in in_use.items() if is_used]
    stated, left = read_head(head, taken)
    if not stated:
        return {}
    if stays_in_card:
        place = () if read_rules(head).place == DEPTH else (fields.POSITION,)
        left = read_head(head, [*taken, *_ONLY_AS_LINES, *place])[1]
    stated |= {fields.USE_PROBABILITY: True} if fields.PROBABILITY in stated else {}
    stated[fields.CONTENT] = left + body if left else body.lstrip("\r\n")
    return {each: value for each, value in stated.items() if value != each.read(values)}
