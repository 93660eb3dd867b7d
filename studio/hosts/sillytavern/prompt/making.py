"""Makes a generation's prompt, and tells beforehand whether doing so can change a variable."""

from collections.abc import Iterator

from studio.engine.prompt_layout import Block, BlockSource, card_block, history_blocks, lore_block
from studio.hosts.sillytavern.generation.injections import QUIET, ROLES, Where
from studio.hosts.sillytavern.generation.placement import Placed
from studio.hosts.sillytavern.generation.record import Generated
from studio.hosts.sillytavern.generation.scripts import Placement
from studio.hosts.sillytavern.macros.cards import LABELS
from studio.hosts.sillytavern.macros.moment import Moment
from studio.hosts.sillytavern.prompt.assembly import LORE, Assembly
from studio.hosts.sillytavern.prompt.chat_request import ChatRequest
from studio.hosts.sillytavern.prompt.parts import Part, heading_of
from studio.hosts.sillytavern.scan.token_counts import TokenCounter
from studio.lore.fields import Position

_STORY = ("system_prompt", "persona", "description", "personality", "scenario")


def prompt_writes(generated: Generated) -> tuple[bool, bool]:
    """Tells whether anything after the scan can write a variable, and whether a sent message can."""
    speaker, turn = generated.speaker, generated.turn
    writes, chat = speaker.macros.writes, speaker.chat
    texts = (*turn.texts.values(), *(item.text for item in turn.fired if item.has_macros_left))
    is_injected = any(writes(each.text) for each in generated.injections) or any(map(writes, texts))
    scripts = speaker.scripts.for_prompt(Placement.ENTRY)
    is_rewritten = any(outline.writes for script in scripts for outline in script.outlines)
    if not speaker.macros.setup.is_chat_completion:
        return is_injected or is_rewritten, False
    in_history = any(writes(turn.chat.text(at)) for at in chat.with_macros if at < turn.messages)
    return is_injected or is_rewritten or in_history or speaker.preset_writes, in_history or is_injected


def placed_entries(generated: Generated) -> Placed:
    return Assembly(generated).placed


def chat_request(
    generated: Generated, counter: TokenCounter, moment: Moment | None = None, *, with_history: bool = True
) -> list[Part]:
    """Given the replay's own moment, its macros write permanently."""
    assembly = Assembly(generated, moment)
    examples = assembly.examples()
    _story(assembly)  # SillyTavern renders a text completion's template for either kind
    parts = ChatRequest(assembly, examples, counter).parts(with_history=with_history)
    _itemise(assembly)
    return parts


def text_blocks(generated: Generated, moment: Moment | None = None) -> list[Block]:
    """Lays out a text completion in the usual order, whatever the user's template."""
    assembly = Assembly(generated, moment)
    assembly.examples()
    blocks = list(_text_blocks(assembly, *_story(assembly)))
    _itemise(assembly)
    return blocks


def _story(assembly: Assembly) -> tuple[dict[str, str], list[str]]:
    """Returns the card's texts and the injections beside them, by name, and the lore on either side."""
    beside = (
        each for each in assembly.injections() if each.position in (Where.BEFORE_MAIN, Where.AFTER_MAIN)
    )
    texts = {each.label: assembly.expand(each.text, each.label) for each in beside}
    texts |= {name: assembly.turn.card_texts[name] for name in _STORY}
    story = {name: assembly.expand(text, LABELS.get(name, name)) for name, text in texts.items()}
    return story, [assembly.expand(assembly.placed.joined(Position(side)), LORE) for side in (0, 1)]


def _itemise(assembly: Assembly) -> None:
    """SillyTavern expands the injections once more, for its own record of a prompt that it sends."""
    if assembly.moment.step.is_preview:
        return
    injections = assembly.injections()
    added = {each.label: at for at, each in enumerate(assembly.generated.injections)}
    for injection in sorted(injections, key=lambda each: added.get(each.label, len(added))):
        if injection.label != QUIET:
            assembly.expand(injection.text, injection.label)
    for texts in assembly.placed.outlets().values():
        assembly.expand("\n".join(texts), LORE)


def _text_blocks(assembly: Assembly, story: dict[str, str], lore: list[str]) -> Iterator[Block]:
    placed, texts = assembly.placed, assembly.turn.card_texts
    injected: dict[float, list[tuple[float, Block]]] = {where: [] for where in Where}
    for each in assembly.injections():
        if each.position in (Where.IN_CHAT, Where.BEFORE_MAIN, Where.AFTER_MAIN) and each.role in (0, 1, 2):
            heading = heading_of([each])
            if each.position == Where.IN_CHAT:
                heading += f" at depth {each.depth}, as {ROLES[int(each.role)]}"
            block = Block(
                BlockSource.LORE if each.entries else BlockSource.HOST,
                heading,
                assembly.expand(each.text, each.label)
                if each.position == Where.IN_CHAT
                else story[each.label],
            )
            injected[each.position].append(
                (each.depth if isinstance(each.depth, int | float) and each.depth >= 0 else 0, block)
            )
    yield from (block for _, block in injected[Where.BEFORE_MAIN])
    yield card_block("system_prompt", story["system_prompt"])
    yield lore_block(lore[0], "before the character")
    yield from (card_block(name, story[name]) for name in _STORY[1:])
    yield lore_block(lore[1], "after the character")
    yield from (block for _, block in injected[Where.AFTER_MAIN])
    yield lore_block(placed.joined(Position.BEFORE_EXAMPLES), "before the examples")
    yield card_block("mes_example", texts["mes_example"])
    yield lore_block(placed.joined(Position.AFTER_EXAMPLES), "after the examples")
    turn = assembly.turn
    yield from history_blocks(
        assembly.setup.request, turn.generation, injected[Where.IN_CHAT], turn.chat.text
    )
    yield card_block("post_history_instructions", texts["post_history_instructions"])
    yield from (
        lore_block(each, f"wherever {{{{outlet::{name}}}}} stands") for name, each in placed.outlets().items()
    )
