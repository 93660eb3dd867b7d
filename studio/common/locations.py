"""Where the studio keeps things on this machine."""

import os
from pathlib import Path

import platformdirs

APP_NAME = "lore-studio"
HOME_VARIABLE = "LORE_STUDIO_HOME"


def resources_folder() -> Path:
    """Finds the resources: inside the package when installed from a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "_resources"
    return installed if installed.is_dir() else package.parent / "resources"


def manual_folder() -> Path:
    """A wheel and a bundle have the manual among their resources."""
    installed = resources_folder() / "manual"
    return installed if installed.is_dir() else resources_folder().parent / "docs"


def cache_folder() -> Path:
    return _in_portable_home("cache") or platformdirs.user_cache_path(APP_NAME, appauthor=False)


def data_folder() -> Path:
    return _in_portable_home("data") or platformdirs.user_data_path(APP_NAME, appauthor=False)


def config_folder() -> Path:
    return _in_portable_home("config") or platformdirs.user_config_path(APP_NAME, appauthor=False)


def _in_portable_home(name: str) -> Path | None:
    home = os.environ.get(HOME_VARIABLE)
    return Path(home) / name if home else None
