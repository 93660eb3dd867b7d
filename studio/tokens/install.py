"""Holds the folder of the SillyTavern install whose data files this process reads.

The worker gets the folder with each job.
"""

import os
from pathlib import Path

from studio.common.errors import StudioError

TOKENIZERS = Path("src", "tokenizers")
DEFAULT_CONTENT = Path("default", "content")

_folder: Path | None = None


def install_folder() -> Path | None:
    return _folder


def set_install_folder(folder: Path | None) -> None:
    """Sets the folder without looking at it. `checked_install` is for one that a user names."""
    global _folder
    _folder = folder


def find_install(inside: Path) -> Path | None:
    """Returns the install that is or holds this folder, such as its `data/default-user`."""
    for path in (os.path.abspath(inside), os.path.realpath(inside)):  # noqa: PTH100
        if found := next(filter(_is_install, (Path(path), *Path(path).parents)), None):
            return found
    return None


def checked_install(folder: Path) -> Path:
    """Returns the install that is or holds the folder, or raises a StudioError that says what is wrong."""
    if not os.path.isdir(folder):  # noqa: PTH112
        raise StudioError(f"{folder}: there is no such folder.")
    if found := find_install(folder):
        return found
    raise StudioError(
        f"{folder}: this is not a SillyTavern install. "
        "Choose the folder that has src/tokenizers and default/content."
    )


def _is_install(folder: Path) -> bool:
    # os.path does not raise for a folder that may not be read, as pathlib does.
    return all(os.path.isdir(folder / part) for part in (TOKENIZERS, DEFAULT_CONTENT))  # noqa: PTH112
