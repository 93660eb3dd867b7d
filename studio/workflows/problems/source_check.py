"""Checks the command line's SOURCEs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from studio.checks.findings import Findings, gather
from studio.checks.lore.basics import EMPTY_CONTENT, NO_KEYS, TERVA_ERROR
from studio.checks.problem import Problem, Subject
from studio.checks.story.story_checker import StoryRecords
from studio.common.errors import StudioError
from studio.continuity.records import Story
from studio.formats.terva.layout import lay_out
from studio.formats.terva.validation import file_problems
from studio.hosts.registry import host_of_tier
from studio.lore.book import Book
from studio.lore.card import Card, Persona
from studio.lore.chat import Transcript
from studio.lore.profile import Profile
from studio.project.edit import Edit
from studio.worker.client import Worker
from studio.workflows.files.sources import Sources
from studio.workflows.problems.checking import check_request, silences
from studio.workflows.problems.jobs import FindProblems
from studio.workflows.problems.story_checking import StoryProblems, story_job, story_records
from studio.workflows.simulate.simulation import ResolvedSetup, name_only_card, resolve_setup, stored_setup
from studio.workflows.simulate.source_replay import find_chat
from studio.workflows.tree import books

_SKIPPED_FILES = {NO_KEYS, EMPTY_CONTENT, TERVA_ERROR}


def hosts_of(sources: Sources, usual: str, *, is_forced: bool) -> dict[str, set[str]]:
    """Returns, by host, the ids of the books to judge by its rules. A lore folder goes by its tier's host."""
    judged: dict[str, set[str]] = {}
    for book_id in sources.titles:
        origin = sources.origins.get(book_id)
        host = host_of_tier(origin.tier).name if origin and not is_forced else usual
        judged.setdefault(host, set()).add(book_id)
    return judged


def resolved_setup_of(sources: Sources, user: str | None, character: str | None) -> ResolvedSetup:
    """Returns a project's setup as it was left, or else the files' first chat and card."""
    library = sources.library
    resolved = resolve_setup(library, stored_setup(library))
    card = resolved.card or next(iter(library.all(Card)), None)
    if character is not None:
        card = replace(card, values={**card.values, "name": character}) if card else name_only_card(character)
    return replace(resolved, card=card, persona=resolved.persona if user is None else Persona(name=user))


def read_chats(
    sources: Sources, paths: Sequence[Path], user: str | None, character: str | None
) -> list[Transcript]:
    chats: dict[str, Transcript] = {}
    for path in {each.resolve(): each for each in paths}.values():
        found = find_chat(sources, path, user, character)
        earlier = chats.get(found.chat.id)  # two files of one name stand for the same chat of a project
        chats[found.chat.id] = (
            replace(found, messages=earlier.messages + found.messages) if earlier else found
        )
    return list(chats.values())


def check_sources(
    sources: Sources,
    resolved: ResolvedSetup,
    judged: list[tuple[Sequence[Profile], set[str]]],
    chats: Sequence[Transcript] | None = None,
) -> Findings:
    """`judged` pairs the ids of books with a profile for each host that they are checked for."""
    _settle_books(sources, resolved)
    problems: list[Problem] = []
    with Worker() as worker:
        for (profile, *others), book_ids in judged:
            request = check_request(
                sources.library, replace(resolved, profile=profile), profile.tokenizer, book_ids, chats
            )
            problems += worker.run(FindProblems(request, tuple(others)))
        in_stories = _in_stories(sources, resolved, chats, worker)
    problems += list(_file_errors(sources, problems))
    return gather([*problems, *in_stories], silences(sources.library))


def _in_stories(
    sources: Sources, resolved: ResolvedSetup, chats: Sequence[Transcript] | None, worker: Worker
) -> list[Problem]:
    """A ledger's file has no prose of its own, so it is held against the chats that came with it."""
    library, numbers = sources.library, sources.message_numbers
    stored = library.transcripts()
    chats = stored if chats is None else chats
    if len(chats) > 1 and any(numbers.values()):
        raise StudioError("A ledger’s message numbers are those of one chat. Give only that one with --chat.")
    stories: list[StoryRecords] = []
    for story in library.all(Story):
        own = story_records(library, story)
        beside = chats if story.id in numbers else ()
        stories += [replace(own, beside=each.messages, numbers=numbers[story.id]) for each in beside] or [own]
    answer = StoryProblems()
    if stories:
        every_chat = list({each.chat.id: each for each in (*stored, *chats)}.values())
        answer.take(worker.run(story_job(library, resolved, stories, every_chat)))
    return list({(each.rule, each.subject, each.related): each for each in answer.found}.values())


def file_paths(sources: Sources) -> dict[str, str]:
    """Returns, by id, the path of each entry in its lore folder."""
    layouts = (lay_out(sources.library.lorebook(book_id), portable=False) for book_id in sources.origins)
    return {node_id: path for layout in layouts for node_id, path in layout.items()}


def _settle_books(sources: Sources, resolved: ResolvedSetup) -> None:
    """Names books as the output does, and gives those put in a tier to the present card and persona."""
    library = sources.library
    sources.add([replace(book, name=sources.titles[book.id]) for book in library.all(Book)])
    sources.add([resolved.card] if resolved.card else [])
    for book_id, tiers in sources.chosen_tiers.items():
        library.apply_edit(Edit("", remove=library.bindings(book_id)))
        for tier in tiers:
            sources.add([books.new_binding(library, book_id, tier, None)])


def _file_errors(sources: Sources, known: list[Problem]) -> Iterator[Problem]:
    """Reports the faults in lore folders that reading them repaired or ignored, such as a byte order mark."""
    reported = {problem.subject.record_id for problem in known if problem.rule in _SKIPPED_FILES}
    for book_id, origin in sources.origins.items():
        lorebook = sources.library.lorebook(book_id)
        paths = lay_out(lorebook, portable=False)
        entry_ids = {paths[entry.id]: entry.id for entry in lorebook.entries}
        for found in file_problems(origin.path) if lorebook.book.enabled else ():
            entry_id = entry_ids.get(found.path)
            if found.is_error and (entry_id is None or entry_id not in reported):
                message = f"terva skips {found.path}: {found.message}."
                yield Problem(TERVA_ERROR, Subject(entry_id or book_id, book_id), message)
