"""The generations that a chat went through, in order: replies, further turns and previews."""

from collections.abc import Iterator
from dataclasses import dataclass

from studio.engine.turns import Generation
from studio.formats.sillytavern import generation_settings as declared
from studio.formats.sillytavern.chat_file import SWIPE_COUNT, further_turns, speaker_avatar
from studio.hosts.sillytavern.setup import Setup, avatar_of
from studio.lore.card import Card
from studio.lore.chat import Message
from studio.lore.fields import GENERATION_KINDS

PREVIEW = "preview"
_KINDS = (*dict(GENERATION_KINDS), PREVIEW)
_REPLACING = ("swipe", "regenerate")


@dataclass(frozen=True, slots=True)
class Step(Generation):
    """A preview is no turn, and has the index of the turn that follows it."""

    stored: int  # how many messages precede it, hidden ones included
    is_preview: bool = False
    is_further: bool = False  # it leaves the chat as it is


def steps(setup: Setup) -> Iterator[Step]:
    request = setup.request
    by_name = {card.name: card for card in reversed(request.cards)}
    by_avatar = {avatar_of(card): card for card in reversed(request.cards)}
    trigger, index, visible, newest = request.profile.trigger, 0, 0, None
    runs_previews = setup.get(declared.PREVIEWS) and setup.is_chat_completion

    def step(kind: str, speaker: Card, visible: int, stored: int, is_further: bool = False) -> Step:
        nonlocal index
        if kind == PREVIEW:
            return Step(index, "normal", speaker, visible, stored, True, True)
        index += 1
        # A group deletes its last reply, and then asks for a new one.
        kind = "normal" if kind == "regenerate" and setup.is_group else kind
        return Step(index - 1, kind, speaker, visible, stored, False, is_further)

    for at, message in enumerate(request.messages):
        speaker = by_avatar.get(speaker_avatar(message)) or by_name.get(message.name, request.cards[0])
        is_reply = not (message.is_user or message.hidden)
        if is_reply and visible and at >= request.start:
            yield step(trigger, speaker, visible, at)
        if not message.hidden:
            visible, newest = visible + 1, message
        if at + 1 < request.start or not (message.carried or runs_previews):
            continue
        for kind in [*_further_kinds(setup, message), *[PREVIEW] * (runs_previews and is_reply)]:
            left_out = is_reply and kind in _REPLACING
            if visible > left_out and (is_reply or kind != "swipe"):
                yield step(kind, speaker, visible - left_out, at + 1 - left_out, True)
    if newest and newest.is_user:
        yield step(trigger, request.cards[0], visible, len(request.messages))


def _further_kinds(setup: Setup, message: Message) -> list[str]:
    saved = message.carried.get(SWIPE_COUNT, 1) - 1 if setup.get(declared.REPLAYS_SWIPES) else 0
    return [*["swipe"] * saved, *(kind for kind in further_turns(message) if kind in _KINDS)]
