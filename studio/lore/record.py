"""The base of everything that a project stores, and the keys under which a value is stored."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

JsonObject = Mapping[str, Any]


def new_id() -> str:
    return secrets.token_hex(8)


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """A value with a lasting identity. Never mutated, its lists and maps included."""

    id: str = field(default_factory=new_id)


T = TypeVar("T")


class StoredForm(Generic[T]):
    """Stored keys never change. `renamed` gives the attribute behind each key whose Python name has."""

    def __init__(self, kind: Callable[..., T], keys: str, **renamed: str) -> None:
        self._kind = kind
        self._attributes = {key: renamed.get(key, key) for key in keys.split()}

    def dump(self, value: T) -> dict[str, Any]:
        return {key: getattr(value, name) for key, name in self._attributes.items()}

    def load(self, stored: JsonObject, **more: Any) -> T:
        """A key that was added since gets its default. `more` is by attribute, and wins."""
        return self._kind(
            **{name: stored[key] for key, name in self._attributes.items() if key in stored} | more
        )
