"""The places that a book can be exported for, and the files that each of them reads."""

from dataclasses import dataclass, field

from studio.formats import registry
from studio.lore.record import JsonObject

FileKind = tuple[str, str]  # a format's name, and a file's ending


@dataclass(frozen=True)
class ExportDestination:
    name: str  # stored in projects
    label: str
    advice: str
    kinds: dict[FileKind, str]  # with their labels, the usual one first
    host: str = ""  # its name in the registry of hosts, if its rules can be replayed
    # The settings with which that host replays a kind of file, where it needs any.
    replayed_with: dict[FileKind, JsonObject] = field(default_factory=dict)


_BOOK, _CARD = "The book alone (.json)", "A character card with the book (.png)"
DESTINATIONS = (
    ExportDestination(
        "sillytavern",
        "SillyTavern",
        "In SillyTavern, import a book under World Info, and a card under Characters.",
        {("world-info", ".json"): _BOOK, ("card-v3", ".png"): _CARD},
        host="sillytavern",
    ),
    ExportDestination(
        "risuai",
        "RisuAI",
        "In RisuAI, import a book in a character’s lorebook, and a card as a new character. "
        "A book is added to the entries that are there, so delete the old ones first.",
        {("risu", ".json"): _BOOK, ("charx", ".charx"): "A character card with the book (.charx)"},
        host="risuai",
        replayed_with={("charx", ".charx"): {"risuai_as_charx": True}},
    ),
    ExportDestination(
        "chub",
        "Chub",
        "Upload the file to Chub as a lorebook or a character. Whoever sees it there can read all of it.",
        {("world-info", ".json"): _BOOK, ("card-v2", ".png"): _CARD},
    ),
    ExportDestination(
        "agnai",
        "Agnai",
        "In Agnai, import a book as a memory book, and a card as a character.",
        {("agnai", ".json"): _BOOK, ("agnai-card", ".png"): _CARD},
        host="agnai",
    ),
    ExportDestination(
        "novelai",
        "NovelAI",
        "In NovelAI, import the file in a story’s lorebook.",
        {("novelai", ".lorebook"): "The book alone (.lorebook)"},
    ),
    ExportDestination(
        "terva",
        "terva",
        "Choose a workspace or a lore folder. Each entry becomes a Markdown file there.",
        {("terva", ""): "A lore folder"},
        host="terva",
    ),
    ExportDestination(
        "spreadsheet",
        "A spreadsheet",
        "Each entry is a row. You can edit the file in Excel or LibreOffice, and import it again.",
        {("csv", ".csv"): "Spreadsheet (.csv)"},
    ),
    ExportDestination(
        "document",
        "A document to read",
        "The whole book as one text, for people to read.",
        {("markdown", ".md"): "Markdown (.md)"},
    ),
    ExportDestination(
        "other",
        "Somewhere else: choose a format",
        "Choose the format that the other program asks for.",
        {
            (each.name, ending): f"{each.label} ({ending})" if ending else each.label
            for each in registry.export_formats()
            for ending in each.endings
        },
    ),
)


def destination_for(kind: FileKind, name: object = "") -> ExportDestination:
    """Returns the destination of that name if it takes this kind of file, or else the first that does."""
    fitting = [each for each in DESTINATIONS if kind in each.kinds] or [DESTINATIONS[-1]]
    return next((each for each in fitting if each.name == name), fitting[0])
