"""Turns texts into vectors in the way that the user chose, which a project can never choose."""

import hashlib
import math
import struct
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from studio.common.errors import StudioError
from studio.common.progress import Progress
from studio.services.models import embeddings_device
from studio.services.models.endpoint import Endpoint, clean_address, key_for
from studio.services.models.endpoint_errors import EndpointError, TooLong
from studio.services.user_choices import read_choices, write_choices

_FILE_NAME = "embeddings.json"
KEY_VARIABLE = "LORE_STUDIO_EMBEDDINGS_KEY"
MOST_CHARACTERS = 4000  # within the 8,191 tokens that endpoints usually take, in most scripts
_LEAST_BYTES = 100


class Mode(StrEnum):
    OFF = "off"
    DEVICE = "device"
    ENDPOINT = "endpoint"


@dataclass(frozen=True)
class EmbeddingSettings:
    mode: Mode = Mode.OFF
    address: str = ""
    model: str = "text-embedding-3-small"  # the endpoint's

    @classmethod
    def load(cls) -> "EmbeddingSettings":
        """Reads the settings, and returns those for no embeddings if they cannot be read."""
        try:
            stored = read_choices(_FILE_NAME)
            return cls(Mode(stored["mode"]), str(stored["address"]), str(stored["model"])).checked()
        except (OSError, ValueError, KeyError, TypeError, StudioError):
            return cls()

    def checked(self) -> "EmbeddingSettings":
        is_endpoint = self.mode is Mode.ENDPOINT
        address = clean_address(self.address) if self.address or is_endpoint else ""
        if is_endpoint and not self.model.strip():
            raise StudioError("Name the endpoint’s embedding model.")
        return EmbeddingSettings(self.mode, address, self.model.strip())

    def save(self) -> None:
        write_choices(_FILE_NAME, asdict(self.checked()))

    @property
    def vector_model(self) -> str:
        """Returns the name under which a project stores these vectors. It includes the server, if any."""
        if self.mode is Mode.ENDPOINT:
            return f"{self.model} #{hashlib.blake2b(self.address.encode(), digest_size=4).hexdigest()}"
        return embeddings_device.MODEL if self.mode is Mode.DEVICE else ""

    @classmethod
    def at(cls, address: str, model: str = "") -> "EmbeddingSettings":
        """Names an endpoint for one run. Without a model it is the one set up for that address, if any."""
        address, stored = clean_address(address), cls.load()
        return cls(
            Mode.ENDPOINT, address, model.strip() or (stored.model if stored.address == address else "")
        )

    def embed(
        self, texts: Sequence[str], progress: Progress | None = None, *, verbatim: bool = False
    ) -> list[bytes]:
        """Returns a vector of little-endian float32 for each text. The call blocks.

        With `verbatim`, an endpoint gets whole texts unless it refuses them, and may answer with zeros.
        """
        if self.mode is Mode.OFF:
            raise StudioError("Embeddings are off.")
        if self.mode is Mode.DEVICE:
            return embeddings_device.embed(texts, progress or Progress())
        endpoint = Endpoint(self.address, key_for(self.address, KEY_VARIABLE).read(), KEY_VARIABLE)
        inputs = [(text if verbatim else text[-MOST_CHARACTERS:]).encode(errors="replace") for text in texts]
        named = {"model": self.model} if self.model else {}
        while True:
            body = {**named, "input": [each.decode(errors="ignore") for each in inputs]}
            try:
                vectors = _vectors_in(endpoint.post("embeddings", body, progress), allows_zeros=verbatim)
                break
            except TooLong:  # llama.cpp takes 512 tokens by default
                if (most := max(map(len, inputs), default=0) * 2 // 3) < _LEAST_BYTES:
                    raise
                inputs = [each[:most] if verbatim else each[-most:] for each in inputs]
        if len(vectors) != len(texts):
            model = f"“{self.model}”" if self.model else "its model"
            raise EndpointError(
                f"{endpoint.host} did not give each text a vector. Is {model} an embedding model?"
            )
        return vectors


def _vectors_in(answer: Any, *, allows_zeros: bool) -> list[bytes]:
    """Returns the vectors in an answer, or none at all if any is unsound."""
    try:
        rows = [each["embedding"] for each in sorted(answer["data"], key=lambda each: each.get("index", 0))]
        is_sound = all(len(row) == len(rows[0]) > 0 and all(map(math.isfinite, row)) for row in rows)
        if is_sound and (allows_zeros or all(map(any, rows))):
            return [struct.pack(f"<{len(row)}f", *row) for row in rows]
    except (KeyError, TypeError, AttributeError, OverflowError, struct.error):
        pass
    return []
