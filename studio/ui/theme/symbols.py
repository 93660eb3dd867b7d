"""The icon, colour and word for each kind of thing. Colour is never the only signal."""

from typing import NamedTuple

from studio.checks.problem import Severity
from studio.continuity import layers
from studio.engine.results import Outcome
from studio.lore import fields
from studio.lore.entry import Entry
from studio.lore.tiers import Tier


class Symbol(NamedTuple):
    icon: str
    color: str
    text: str


OUTCOMES = {
    Outcome.FIRED: Symbol("check-circle-fill", "good", "Fired"),
    Outcome.STICKY: Symbol("push-pin-fill", "info", "Sticky"),
    Outcome.CUT: Symbol("x-circle-fill", "danger", "Cut"),
    Outcome.BLOCKED: Symbol("prohibit-bold", "warning", "Held back"),
    Outcome.SILENT: Symbol("circle-dashed", "faint", "Silent"),
}

SEVERITIES = {
    Severity.ERROR: Symbol("warning-octagon-fill", "danger", "Error"),
    Severity.WARNING: Symbol("warning-fill", "warning", "Warning"),
    Severity.HINT: Symbol("lightbulb", "muted", "Hint"),
}

TIERS = {
    Tier.CHAT: Symbol("chats", "series_1", "Books that apply in one chat only."),
    Tier.PERSONA: Symbol("user", "series_2", "Books that apply whenever you play a certain persona."),
    Tier.CHARACTER: Symbol(
        "identification-card", "series_3", "Books that apply in every chat with a character."
    ),
    Tier.GLOBAL: Symbol("globe", "series_4", "Books that apply in every chat."),
    Tier.PROJECT: Symbol(
        "folder-notch", "series_5", "terva: lore of a workspace, loaded once it is trusted."
    ),
    Tier.PERSONAL: Symbol("house", "series_6", "terva: your own lore, loaded everywhere."),
    Tier.BUNDLE: Symbol("package", "series_7", "terva: lore that comes with an extension."),
}

LAYERS = {
    layer: Symbol(name, f"layer_{layer.name}", layer.label)
    for layer, name in zip(layers.LAYERS, ("bookmark-simple", "table", "film-strip", "brain"), strict=True)
}


def entry_symbol(entry: Entry) -> Symbol:
    if entry.get(fields.DISABLED):
        return Symbol("circle-dashed", "faint", "switched off")
    if entry.get(fields.CONSTANT):
        return Symbol("diamond-fill", "accent", "always on")
    if not any(entry.get(fields.KEYS)):
        return Symbol("circle", "muted", "no keys")
    return Symbol("key", "muted", "keyed")
