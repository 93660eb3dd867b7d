"""Keeps copies of what the studio replaces, outside `worlds`, where SillyTavern would list them."""

import hashlib
import time
from itertools import count
from pathlib import Path

from studio.common.atomic import write_atomic
from studio.common.errors import StudioError
from studio.common.locations import data_folder


def backup_folder(place: str) -> Path:
    name = hashlib.sha256(place.encode(errors="replace")).hexdigest()[:8]
    return data_folder() / "sillytavern-backups" / name


def keep_backup(place: str, file_name: str, data: bytes) -> Path:
    """Keeps a copy under the same name, so that a plain copy puts it back."""
    moment = time.strftime("%Y-%m-%d %H.%M.%S")
    folders = (backup_folder(place) / (f"{moment} ({n})" if n > 1 else moment) for n in count(1))
    try:
        folder = next(each for each in folders if not (each / file_name).exists())
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # settings may hold a proxy's password
    except OSError as error:
        raise StudioError(
            f"{file_name}: not replaced, as no backup can be kept in {backup_folder(place)} "
            f"({error.strerror})."
        ) from None
    write_atomic(folder / file_name, data)
    return folder / file_name
