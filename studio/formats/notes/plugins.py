"""What Obsidian's plugins put in a note, and what a reader sees of it."""

import re
from collections.abc import Mapping

from studio.formats.notes.marks import GAP

# The kinds of fenced blocks that only an application can fill, and those that hold lore as data.
QUERY = re.compile(
    r"(?i)dataview\w*|datacore\w*|query|tasks|base|leaflet|zoommap|mapview|button|meta-bind.*|tracker|todoist"
    r"|toc|table-of-contents|folder-?overview|folder-index.*|folderv|ccard|calendar(?:ium)?|chart\w*"
    r"|compressed-json|(?:yaml:)?dbfolder|column-settings|aat-.*|ob-timeline.*|image-layout.*|(?:\w+-)?gallery"
    r"|custom-frames"
)
DATA = re.compile(r"(?i)statblock.*|.*-stats|encounter.*|timeline.*|chronos|infobox|character|itemcard")
DATA_NOISE = re.compile(r"(?mi)^[ >]*\"?(?:image|token|layout|columns|dice)\"?:.*\n|!!(?:int|float|bool) ")
OWN_COMMENT = re.compile(r"\s*(?:kanban:settings|(?:Begin|End) (?:Waypoint|Landmark)|DATAVIEW_PUBLISHER)")
MARKERS = (
    r"^(?:---|===) *(?:(?:start|end)-multi-column|multi-column-(?:start|end)|(?:end|break)-column"
    r"|column-(?:end|break)).*|^\{ ?\.block-language-[\w-]+ ?\}$|^[ \t]*(?:id|collapsed):: \S+$"
    r"|:(?:Li|Fa[bsr]|Ra|Ri|Ti)[A-Z]\w+:"
)
_INLINE_QUERY = re.compile(r"\$?=\s*[^\s=]|(?:INPUT|VIEW|BUTTON)\[|button-|dice(?:-\w+|[+-])?:")
_OWN_PROPERTY = re.compile(
    r"=\s*(?:(?:link|join)\()?this\.([\w.-]+)(?:, *\"[^\"]*\")?\)?|VIEW\[\{([\w -]+)\}\](?:\[[^\[\]]*\])?"
    r"|INPUT\[.*:([\w-]+)\]"
)
_DICE = re.compile(r"dice:.*\|text\(([^()]*)\).*|dice: *(\d*d[\d+*d -]+)(?:\|.*)?")
_FILE = re.compile(r"(?i)\.(?:png|jpe?g|webp|gif|svg|avif)\b")


def shown_for(code: str, properties: Mapping[str, str]) -> str | None:
    """Returns what a plugin shows in place of inline code: a gap if we cannot tell, None for plain code."""
    if not _INLINE_QUERY.match(code := code.strip()):
        return None
    if dice := _DICE.fullmatch(code):
        return dice[1] or dice[2] or GAP
    own = _OWN_PROPERTY.fullmatch(code)
    value = properties.get((own[1] or own[2] or own[3]).lower(), "") if own else ""
    return value if value and not _FILE.search(value) else GAP
