"""Moves a card's assets between the files of a CHARX and the chunks of a PNG."""

import base64
import binascii
import re
from dataclasses import replace
from typing import Any

from studio.common.english import counted
from studio.formats.cards.charx_files import CharxFiles, split
from studio.formats.cards.edits import all_values, bare_picture, with_field
from studio.formats.codec import Export, NoticeCollector
from studio.formats.io import png
from studio.formats.io.archive import is_safe_name
from studio.lore.card import Card
from studio.lore.card_fields import ASSETS

_IN_ARCHIVE = re.compile(r"(?:embeded|embedded)://(.*)", re.DOTALL)  # the first is the specification's
_IN_PNG, _KEYWORD, _ITS_PICTURE = "__asset:", "chara-ext-asset_", "ccdefault:"
_MAIN_ICON = {"type": "icon", "uri": _ITS_PICTURE, "name": "main", "ext": "png"}
_KINDS = {
    "images": ("png", "apng", "jpg", "jpeg", "webp", "gif", "avif"),
    "audio": ("mp3", "ogg", "wav", "flac"),
    "video": ("mp4", "webm"),
    "fonts": ("ttf", "otf", "woff", "woff2"),
}


def assets_of(card: Card) -> list[Any]:
    return list(ASSETS.read(all_values(card)))


def path_in_archive(asset: Any) -> str | None:
    found = _IN_ARCHIVE.fullmatch(_uri(asset))
    return found[1].replace("\\", "/").removeprefix("./") if found else None


def main_icon(assets: list[Any]) -> int | None:
    icons = [at for at, asset in enumerate(assets) if isinstance(asset, dict) and asset.get("type") == "icon"]
    return next((at for at in icons if assets[at].get("name") == "main"), next(iter(icons), None))


def for_plain_card(export: Export, version: int, notices: NoticeCollector) -> Export:
    """Moves the files of a card that came as a CHARX to where a PNG or JSON card has them."""
    if not (export.card and export.picture):
        return export
    picture, archived = split(export.picture.data)
    if archived is None:
        return export
    card, left = export.card, dict(archived.files)
    if export.ending.lower() == ".png" and version > 1:
        assets, texts = _into_chunks(_inside_only(assets_of(card), notices), picture, archived, left, notices)
        card, picture = with_field(card, ASSETS, assets), png.with_texts(picture, texts, removing=())
    if left:
        size = counted(len(left), "file")
        notices.loss(f"This card has no place for {size} of the CHARX. Export as CHARX to keep all.", *left)
    return replace(export, card=card, picture=replace(export.picture, data=picture))


def for_archive(card: Card, data: bytes | None, notices: NoticeCollector) -> tuple[Card, CharxFiles]:
    """Returns the card with its assets named as files, and those files."""
    assets = _inside_only(assets_of(card), notices)
    picture, archived = split(data) if data else (b"", None)
    files = dict(archived.files) if archived else {}
    if picture:
        _out_of_chunks(assets, picture, files, notices)
    if picture and not (archived and archived.stands_behind(picture)):
        _put_icon(assets, bare_picture(picture, card.name), files, is_new=archived is not None)
        archived = None
    if missing := [path for path in map(path_in_archive, assets) if path is not None and path not in files]:
        notices.loss("The card names assets whose files are missing.", *missing)
    return with_field(card, ASSETS, assets), CharxFiles(files, archived.jpeg if archived else b"")


def _uri(asset: Any) -> str:
    uri = asset.get("uri") if isinstance(asset, dict) else None
    return uri if isinstance(uri, str) else ""


def _inside_only(assets: list[Any], notices: NoticeCollector) -> list[Any]:
    kept = []
    for asset in assets:
        if (path := path_in_archive(asset)) is None or is_safe_name(path):
            kept.append(asset)
        else:
            notices.loss("Assets whose paths lead outside the card were left out.", str(asset.get("name")))
    return kept


def _into_chunks(
    assets: list[Any], picture: bytes, archived: CharxFiles, left: dict[str, bytes], notices: NoticeCollector
) -> tuple[list[Any], dict[str, bytes]]:
    """Takes out of `left` each file that finds a place."""
    icon, numbers = main_icon(assets), dict[str, int]()
    is_replaced = not archived.stands_behind(picture)
    is_shown = archived.files.get(archived.icon, b"").startswith(png.SIGNATURE)
    if not (is_replaced or is_shown) and (archived.icon or archived.jpeg):
        notices.loss("The card’s main picture is not a PNG, so this file shows a generated one.")
    for at, asset in enumerate(assets):
        path = path_in_archive(asset)
        if path is None or path not in archived.files:
            continue
        left.pop(path, None)
        if at == icon and (is_replaced or is_shown):
            assets[at] = asset | {"uri": _ITS_PICTURE, "ext": "png"}
        else:
            assets[at] = asset | {"uri": f"{_IN_PNG}{numbers.setdefault(path, len(numbers))}"}
    return assets, {
        f"{_KEYWORD}:{number}": base64.b64encode(archived.files[path]) for path, number in numbers.items()
    }


def _out_of_chunks(
    assets: list[Any], picture: bytes, files: dict[str, bytes], notices: NoticeCollector
) -> None:
    chunks = (chunk for chunk in png.chunks(picture) if chunk.keyword.startswith(_KEYWORD))
    users: dict[str, list[int]] = {}
    for at, asset in enumerate(assets):
        if _uri(asset).startswith(_IN_PNG):
            users.setdefault(_uri(asset).removeprefix(_IN_PNG).lower(), []).append(at)
    for chunk in chunks:
        name = chunk.keyword.removeprefix(_KEYWORD).removeprefix(":")
        try:
            data = base64.b64decode(chunk.text() + b"==")
        except binascii.Error:
            notices.loss("Assets in the PNG are damaged and were left out.", name)
            continue
        named_at = users.pop(name, [])
        path = _free_path(assets[named_at[0]] if named_at else {"name": name}, files)
        files[path] = data
        for at in named_at:
            assets[at] = assets[at] | {"uri": f"embeded://{path}"}
        if not named_at:
            notices.loss(
                "Files in the PNG that are not among the card’s assets are kept, but may not be found.", path
            )
    if users:
        notices.loss("The card names assets that its PNG does not have.", *users)


def _put_icon(assets: list[Any], picture: bytes, files: dict[str, bytes], *, is_new: bool) -> None:
    """`is_new` says that the user chose the picture in place of the one that the archive had."""
    at = main_icon(assets)
    if at is None or not (is_new or _uri(assets[at]) == _ITS_PICTURE):
        assets.append(_MAIN_ICON if at is None else _MAIN_ICON | {"name": "card"})
        at = len(assets) - 1
    old = path_in_archive(assets[at])
    if old is not None and sum(path_in_archive(asset) == old for asset in assets) == 1:
        files.pop(old, None)
    path = _free_path(assets[at] | {"ext": "png"}, files)
    files[path], assets[at] = picture, assets[at] | {"uri": f"embeded://{path}", "ext": "png"}


def _free_path(asset: dict[str, Any], files: dict[str, bytes]) -> str:
    def plain(key: str, otherwise: str) -> str:
        return re.sub(r"[^a-z0-9_-]", "", str(asset.get(key, "")).lower())[:60] or otherwise

    ending = plain("ext", "bin")
    kind = next((kind for kind, endings in _KINDS.items() if ending in endings), "other")
    stem = f"assets/{plain('type', 'other')}/{kind}/{plain('name', 'asset')}"
    path, number = f"{stem}.{ending}", len(files)
    while path in files:
        path, number = f"{stem}-{number}.{ending}", number + 1
    return path
