"""The base of everything that a project stores."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

JsonObject = Mapping[str, Any]


def new_id() -> str:
    return secrets.token_hex(8)


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """A value with a lasting identity. Never mutated, its lists and maps included."""

    id: str = field(default_factory=new_id)
