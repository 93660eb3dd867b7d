"""Bakes an arc into a project: finds the book of a persona or character, or makes and binds one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from studio.common.errors import StudioError
from studio.continuity.arc import titles
from studio.continuity.arc.draft import ArcDraft
from studio.continuity.arc.headings import Section
from studio.continuity.ledger import folded
from studio.engine.request import BoundBook, ReplayRequest
from studio.formats.io.file_names import is_same_world, safe_file_stem
from studio.lore import fields
from studio.lore.book import Book, Lorebook
from studio.lore.card import Card, Persona
from studio.lore.chat import Chat
from studio.lore.tiers import Tier
from studio.project.edit import Edit
from studio.project.library import Library
from studio.workflows.story.arcs.baking import (
    ArcPlan,
    ArcRequest,
    Baked,
    bake,
    draft_arc,
    full_report,
    plan_arc,
    warnings_for,
)
from studio.workflows.story.memories import memories
from studio.workflows.tree import books


@dataclass(frozen=True)
class ArcTarget:
    """A target is the book, and its owner, that an arc goes to."""

    owner: Card | Persona
    lorebook: Lorebook
    setup: Edit  # makes and binds whatever is missing
    report: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def home_for(library: Library, name: str, *, for_character: bool, owner_id: str | None = None) -> ArcTarget:
    """Finds where an arc goes. `owner_id` tells apart two owners of one name."""
    name, tier = " ".join(name.split()), Tier.CHARACTER if for_character else Tier.PERSONA
    owners: Sequence[Card | Persona] = library.all(Card) if for_character else library.all(Persona)
    named = [each for each in owners if folded(each.name) == folded(name) and owner_id in (None, each.id)]
    owner = named[0] if named else Card(values={"name": name}) if for_character else Persona(name=name)
    warnings = []
    if not named:
        known = ", ".join(f"“{each.name}”" for each in owners) or "none"
        warnings.append(f"The project has no {tier} “{name}”, so one is made. It has: {known}.")
    elif len(named) > 1:
        warnings.append(f"The project has {len(named)} {tier}s called “{name}”; the oldest is used.")
    if book := _book_of(library, owner):
        setup, lorebook, done = (
            books.bind(library, book.id, tier, owner.id),
            library.lorebook(book.id),
            "Bound the book “{book}” to {owner}.",
        )
    else:
        setup = books.add_book(library, safe_file_stem(f"{owner.name} Lore"), tier, owner.id)
        lorebook, done = Lorebook(setup.first(Book)), "Created the book “{book}”, and bound it to {owner}."
    report = (done.format(book=lorebook.book.name, owner=f"the {tier} {owner.name}"),) if setup.put else ()
    if not named:
        inside = replace(owner, book_id=lorebook.book.id) if isinstance(owner, Card) and not book else owner
        setup = Edit("", [inside]).then(setup)
    return ArcTarget(owner, lorebook, setup, report, tuple(warnings))


def plan_in(library: Library, home: ArcTarget, request: ArcRequest) -> ArcPlan:
    others = (*request.other_names, *_partners(library, home.owner))
    return plan_arc(home.lorebook, replace(request, name=home.owner.name, other_names=others))


def edit_for(home: ArcTarget, baked: Baked) -> Edit:
    return Edit("bake an arc", (*home.setup.put, baked.state, baked.log))


def memory_of(library: Library, plan: ArcPlan, story_id: str, scene_id: str | None) -> Edit:
    inputs = plan.inputs
    events = inputs.summary.sections[Section.EVENTS] or inputs.summary.items
    told = " ".join(dict.fromkeys((events[0], events[-1]))).replace("**", "")
    return memories.store(library, story_id, scene_id, "arc", f"{inputs.label}. {told}")


def trial_of(present: ReplayRequest, draft: ArcDraft, plan: ArcPlan) -> ReplayRequest:
    """Returns a replay of the chat against the log alone, so that only its keys decide."""
    log = bake(plan, draft).log.with_value(fields.CONTENT, "…")
    alone = Lorebook(replace(plan.lorebook.book, enabled=True), (log,))
    return replace(present, books=(BoundBook(alone, Tier.GLOBAL),))


def bake_into_project(path: Path, request: ArcRequest) -> tuple[list[str], list[str]]:
    """Returns the report and the warnings."""
    from studio.project.project import Project  # SQLAlchemy is slow to import

    with Project(path) as project:
        home = home_for(project.library, request.name, for_character=request.for_character)
        try:
            plan = plan_in(project.library, home, request)
        except StudioError as error:
            raise StudioError(f"{path.name}: {error}") from None
        draft = draft_arc(plan.inputs)
        baked = bake(plan, draft)
        project.apply(edit_for(home, baked))
    return [*full_report(baked), *home.report], [*home.warnings, *warnings_for(plan, draft)]


def _book_of(library: Library, owner: Card | Persona) -> Book | None:
    """Returns the book that a card links to, or a bound one, or an unbound one of the owner's name."""
    bindings, every = library.bindings(), library.all(Book)
    own = [library.get(Book, each.book_id) for each in bindings if each.owner_id == owner.id]
    if isinstance(owner, Card):
        inside = [book for book in every if book.id == owner.book_id]
        linked = [book for book in (*own, *every) if is_same_world(book.name, owner.linked_book_name)]
        own = [*linked, *inside, *own]
    with_state = [book for book in own if titles.find_state(library.lorebook(book.id).entries, owner.name)]
    names = {folded(safe_file_stem(name)) for name in (owner.name, f"{owner.name} Lore")}
    owned = {each.book_id for each in bindings if each.owner_id}
    namesakes = [book for book in every if folded(book.name) in names and book.id not in owned]
    return next(iter([*with_state, *own, *namesakes]), None)


def _partners(library: Library, owner: Card | Persona) -> list[str]:
    """Returns who chats with the owner or, with no chat to tell, everyone who might."""
    names = []
    for chat in library.all(Chat):
        if owner.id in (chat.card_id, chat.persona_id) or owner.name in (chat.user_name, chat.character_name):
            pair = (library.find(Card, chat.card_id), library.find(Persona, chat.persona_id))
            names += [chat.user_name, chat.character_name, *(each.name for each in pair if each)]
            names += {each.name for each in library.transcript(chat.id).messages}  # a group has several
    others: Sequence[Card | Persona] = library.all(Persona) if isinstance(owner, Card) else library.all(Card)
    return names if set(names) - {"", owner.name} else [each.name for each in others]
