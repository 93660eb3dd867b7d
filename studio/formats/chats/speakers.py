"""Who is the user in a chat whose file does not say."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from studio.common.errors import Notice
from studio.lore.chat import Message, Transcript
from studio.lore.contents import Contents, Speakers

USER_WORDS = ("{{user}}", "user", "you", "me", "human", "我", "用户", "用戶", "ユーザー")
CHARACTER_WORDS = ("{{char}}", "char", "assistant", "bot", "ai")
USER, ASSISTANT = "User", "Assistant"
_ADVICE = "To choose another, import the chat with a persona of that name in the project, or pass --user."
_NARRATORS = ("system", "narrator", "storyteller", "gm", "dm", "game master", "dungeon master")
_GREETS = re.compile(r"(?i)\*|\W*(?:you|your|welcome|greetings|ah)\b|.*\b(?:help you|brings you|welcome)\b")
_PROMPTS = re.compile(r"(?i)\W*(?:i|we|tell|show|take|let['’]s)\b|(?!.*\byou).*[?？]")


@dataclass(frozen=True)
class KnownNames:
    """The names that are known from outside the chat."""

    user: str = ""  # as the user gave it, so it decides
    personas: Sequence[str] = ()
    characters: Sequence[str] = ()

    @property
    def roles(self) -> dict[str, bool]:
        """Maps each name, in lower case, to whether it is the user's."""
        roles = dict.fromkeys(CHARACTER_WORDS, False)
        roles |= {form: False for name in self.characters for form in forms_of(name)}
        users = (self.user,) if self.user else self.personas
        return roles | dict.fromkeys(
            (*USER_WORDS, *(form for name in users for form in forms_of(name))), True
        )


def forms_of(name: str) -> list[str]:
    """Returns a name in full, and its first word."""
    return [name.casefold(), *name.casefold().replace(",", " ").split()[:1]] if name else []


def find_user(messages: Sequence[Message], known_names: KnownNames) -> tuple[str | None, str]:
    """Returns the user's name in lower case, if the user speaks, and the reason for thinking so."""
    roles = known_names.roles
    lengths = defaultdict(list)
    for message in messages:
        if message.name and not message.hidden:
            lengths[message.name.casefold()].append(len(message.text))
    wanted = forms_of(known_names.user)
    named = [name for form in wanted for name in lengths if name == form]
    if named := named or [name for name in lengths if known_names.user.casefold() in forms_of(name)]:
        return named[0], "The user is “{}”, as you asked."
    if known := [name for name in lengths if roles.get(name)]:
        return known[0], "The user is “{}”, because of the name."
    strangers = [name for name in lengths if name not in roles]
    if not strangers:
        return None, ""
    strangers = [name for name in strangers if name not in _NARRATORS] or strangers
    if len(strangers) == 1:
        return strangers[0], "The user is “{}”, the only speaker who is not a known character."
    usual = {name: sum(lengths[name]) / len(lengths[name]) for name in strangers}
    briefest = min(strangers, key=lambda name: usual[name] if len(lengths[name]) > 1 else usual[name] * 1.5)
    # A character's greeting often comes first, and a model writes far more than its user.
    if usual[strangers[0]] > max(2 * usual[briefest], 80):
        return briefest, "The user is “{}”, who writes least."
    spoken = [each for each in messages if not each.hidden]
    if spoken[0].name.casefold() == strangers[0] and _opens_with_greeting(
        spoken, usual, strangers, is_prompted=messages[0].hidden
    ):
        return strangers[1], "The user is “{}”, who answers the greeting."
    return strangers[0], "The user is “{}”, the first to speak."


def _opens_with_greeting(
    spoken: Sequence[Message], usual: dict[str, float], names: Sequence[str], *, is_prompted: bool
) -> bool:
    """Most chats open so. A user who starts one writes much less, asks for something, or gets one reply."""
    first, second = names[:2]
    if usual[second] > max(2 * usual[first], 80):
        return False
    opening = spoken[0].text[:300]
    if _GREETS.match(opening):
        return True
    return len(spoken) > 2 and not (is_prompted or _PROMPTS.match(opening))


def assign_speakers(contents: Contents, known_names: KnownNames) -> Contents:
    """Settles who the user is and what both are called, in a chat whose file does not say."""
    if contents.speakers is Speakers.KNOWN:
        return contents
    transcripts, told = contents.transcripts, contents.notices
    if contents.speakers is Speakers.NAMES_ONLY:
        (transcript,) = transcripts
        user, reason = find_user(transcript.messages, known_names)
        messages = tuple(replace(each, is_user=each.name.casefold() == user) for each in transcript.messages)
        name = next((each.name for each in messages if each.is_user), None)
        text = reason.format(name) if name else "The user is none of the speakers."
        transcripts = (Transcript(transcript.chat, messages),)
        told += (Notice(text if known_names.user else f"{text} {_ADVICE}"),)
    transcripts = tuple(_named(each, known_names) for each in transcripts)
    return replace(contents, transcripts=transcripts, notices=told, speakers=Speakers.KNOWN)


def _named(transcript: Transcript, known_names: KnownNames) -> Transcript:
    """Gives the chat its names, and puts real ones in place of words such as “User”."""
    spoken = [each for each in transcript.messages if not each.hidden]
    users = _commonest([each for each in spoken if each.is_user])
    characters = _commonest([each for each in spoken if not each.is_user])
    user = known_names.user or next(iter(users), USER)
    character = next(
        iter(characters or (known_names.characters if len(known_names.characters) == 1 else ())), ASSISTANT
    )
    messages = (
        replace(each, name=user if each.is_user else character)
        if not each.hidden and (_is_stand_in(each.name) or (each.is_user and len(users) == 1))
        else each
        for each in transcript.messages
    )
    chat = replace(transcript.chat, user_name=user, character_name=character, is_group=len(characters) > 1)
    return Transcript(chat, tuple(messages))


def _is_stand_in(name: str) -> bool:
    return name.casefold() in ("", *USER_WORDS, *CHARACTER_WORDS)


def _commonest(messages: Sequence[Message]) -> list[str]:
    counts = Counter(each.name for each in messages if not _is_stand_in(each.name))
    return [name for name, _ in counts.most_common()]
