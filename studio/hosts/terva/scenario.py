"""A scenario's lore folders and card, as terva would find them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from studio.common.english import quoted
from studio.engine.request import ReplayRequest
from studio.engine.scenario import CARD_FORMAT, Refused, ScenarioBook
from studio.formats.codec import FormatError
from studio.formats.registry import read_file
from studio.formats.terva.card import card_spelling
from studio.formats.terva.entry import card_fault
from studio.formats.terva.places import LORE
from studio.hosts.terva.settings import TRUSTED
from studio.lore.book import Lorebook
from studio.lore.record import JsonObject

_FOLDER_FORMAT = "terva"


def read_scenario(
    request: ReplayRequest, books: Sequence[ScenarioBook], settings: JsonObject
) -> ReplayRequest:
    for book in books:
        if book.format == CARD_FORMAT:
            request = book.imported(request)
        elif book.format == _FOLDER_FORMAT:
            request = book.added(request, _folder(book))
        else:
            book.reject_format(_FOLDER_FORMAT, CARD_FORMAT)
    own = (each.lorebook for each in request.books if each.lorebook.book.id == request.cards[0].book_id)
    for entry in (entry for lorebook in own for entry in lorebook.entries):
        if field := card_fault(entry, card_spelling(entry)):
            raise Refused(f"terva refuses the card: “{field}” of {quoted(entry.label)} has the wrong type.")
    trust = {TRUSTED.name: bool(settings.get("trusted", True))}
    return replace(request, profile=replace(request.profile, settings={**request.profile.settings, **trust}))


def _folder(book: ScenarioBook) -> Lorebook:
    if not isinstance(book.data, dict) or not all(isinstance(text, str) for text in book.data.values()):
        raise FormatError(f"the data of the book “{book.name}” must map paths to texts")
    with TemporaryDirectory() as temporary:
        (folder := Path(temporary, LORE)).mkdir()
        for name, text in book.data.items():
            path = PureWindowsPath(name)  # the stricter reading: it knows drives and both slashes
            if path.anchor or any(not part.strip(". ") for part in path.parts) or path.is_reserved():
                raise FormatError(f"“{name}” is no path inside the book “{book.name}”")
            try:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(text.encode(errors="surrogatepass"))
            except OSError as error:
                raise FormatError(f"“{name}” in “{book.name}” cannot be a file: {error.strerror}") from error
        return read_file(folder).lorebooks[0]
