"""Keeps the choices that belong to the user rather than to a project, each in a JSON file."""

import json
from typing import Any

from studio.common.atomic import write_atomic
from studio.common.errors import StudioError
from studio.common.locations import config_folder


def read_choices(file_name: str) -> Any:
    return json.loads((config_folder() / file_name).read_bytes())


def write_choices(file_name: str, choices: dict[str, Any]) -> None:
    path = config_folder() / file_name
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StudioError(f"{path}: not written ({error.strerror}).") from error
    write_atomic(path, json.dumps(choices, indent=2).encode())
