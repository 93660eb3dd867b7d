"""The steps that notes take before they are imported: glossary or chat, and the preview."""

from collections.abc import Callable
from enum import Enum
from functools import partial

from studio.formats.notes.note import FOLDER
from studio.project.edit import Edit
from studio.ui.feature import Shell
from studio.ui.files.notes_preview import NotesPreview, rows_of
from studio.ui.widgets.dialogs import answer_of, ask_choice
from studio.ui.widgets.waiting import watch_if_slow
from studio.workflows.files.importing import ReadFile, could_be_either, read_for_import
from studio.workflows.files.linked_folders import link_folder
from studio.workflows.files.notes_import import ESTIMATE, Recipe, store_recipe, usual_budget


class _Kind(Enum):
    GLOSSARY = "A glossary"
    CHAT = "A chat"


async def settle_kind(shell: Shell, file: ReadFile, encoding: str | None) -> ReadFile | None:
    """Asks about a text that could be a glossary or a chat. None means that the user cancelled."""
    if not could_be_either(file):
        return file
    question = f"Each line of {file.path.name} starts with a name. A glossary gives an entry for each name."
    if (kind := await ask_choice(shell, "Is this a glossary or a chat?", question, *_Kind)) is None:
        return None
    is_chat = kind is _Kind.CHAT
    read = partial(read_for_import, file.path, encoding, None if is_chat else Recipe(), is_chat=is_chat)
    return await watch_if_slow(shell, f"Reading {file.path.name}…", read)


async def preview(
    shell: Shell, file: ReadFile, read: Callable[[Recipe], ReadFile]
) -> tuple[ReadFile, Edit] | None:
    """Returns the file as the user chose to read it, and the edit that remembers the choices."""
    session, turns = shell.session, shell.engine.replays.overview.turns
    budget = (turns[-1].budget if turns else 0) or usual_budget(session.resolved.profile)
    recipe = Recipe(tokenizer=shell.engine.vocabulary.name or ESTIMATE)
    rows = await watch_if_slow(shell, "Counting tokens…", partial(rows_of, file, recipe))
    dialog = NotesPreview(shell, session, read, recipe, budget)
    dialog.show_file(file, rows)
    if not await answer_of(dialog):
        return None
    choices = Edit("", []) if file.is_pasted else store_recipe(file.path, dialog.recipe)
    if file.contents.format == FOLDER.name:
        stamp = dialog.file.digest if dialog.linked.isChecked() else None
        choices = choices.then(link_folder(session.library, file.path, stamp))
    return dialog.file, choices
