"""The macros that SillyTavern 1.19 knows, and how many arguments each takes."""

from difflib import get_close_matches
from functools import lru_cache

ANY_NUMBER = range(1_000_000)
CARD_MACROS = {
    "persona": "persona",
    **dict.fromkeys(("description", "charDescription"), "description"),
    **dict.fromkeys(("personality", "charPersonality"), "personality"),
    **dict.fromkeys(("scenario", "charScenario"), "scenario"),
    **dict.fromkeys(("creatorNotes", "charCreatorNotes"), "creator_notes"),
    **dict.fromkeys(("charVersion", "char_version", "version"), "character_version"),
    "charDepthPrompt": "depth_prompt",
    "charPrompt": "system_prompt",
    "charInstruction": "post_history_instructions",
    "mesExamplesRaw": "mes_example",
}
# Their values lie in the browser, in an extension or in a text-completion template.
_UNPREDICTABLE = "charPrefix charNegativePrefix firstIncludedMessageId defaultSystemPrompt systemPrompt"
_BY_ARGUMENTS = {
    range(1): f"""
        {" ".join(CARD_MACROS)} {_UNPREDICTABLE} allChatRange authorsNote char charAuthorsNote charIfNotGroup
        chatSeparator chatStart currentSwipeId date defaultAuthorsNote else exampleSeparator
        firstDisplayedMessageId group groupNotMuted idleDuration idle_duration input isMobile isodate isotime
        lastCharMessage lastGenerationType lastMessage lastMessageId lastSwipeId lastUserMessage maxContext
        maxContextTokens maxPrompt maxPromptTokens maxResponse maxResponseTokens mesExamples model noop
        notChar reasoningPrefix reasoningSeparator reasoningSuffix summary user weekday""",
    range(2): "charFirstMessage greeting newline space time trim",
    range(1, 2): """
        // comment banned datetimeformat hasExtension outlet reverse roll varexists globalvarexists
        getvar incvar decvar hasvar deletevar flushvar
        getglobalvar incglobalvar decglobalvar hasglobalvar deleteglobalvar flushglobalvar""",
    range(2, 3): """
        if timeDiff setvar addvar getvarkey getvarindex
        setglobalvar addglobalvar getglobalvarkey getglobalvarindex""",
    range(3, 4): "setvarkey setvarindex setglobalvarkey setglobalvarindex",
    ANY_NUMBER: "pick random",
}
# Each as it is typed, up to its first argument if it needs one.
SPELLED = sorted(
    name + (" " if name == "if" else "::" * (0 not in counts or counts is ANY_NUMBER))
    for counts, names in _BY_ARGUMENTS.items()
    for name in names.split()
    if name != "//"
)
ARGUMENTS = {name.lower(): counts for counts, names in _BY_ARGUMENTS.items() for name in names.split()}
CARD_TEXT_OF = {name.lower(): text for name, text in CARD_MACROS.items()}


def as_typed(name: str) -> str:
    return "{{" + next((each for each in SPELLED if each.lower() == name), name) + "}}"


def is_known(name: str) -> bool:
    return name in ARGUMENTS or name.startswith(("instruct", "time_utc"))


def is_unpredictable(name: str) -> bool:
    return name.startswith("instruct") or name in f"{_UNPREDICTABLE.lower()} hasextension".split()


@lru_cache(maxsize=1000)
def nearest(name: str) -> str:
    return "".join(
        get_close_matches(name, ("char", "user"), 1, 0.6) or get_close_matches(name, ARGUMENTS, 1, 0.85)
    )
