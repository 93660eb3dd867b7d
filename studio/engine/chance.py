"""Random draws that depend on nothing but the seed, the turn and who draws."""

from dataclasses import dataclass
from hashlib import blake2b


@dataclass(frozen=True, slots=True)
class Dice:
    seed: int
    fixed: float | None = None

    def draw(self, messages: int, drawer: str) -> float:
        """Returns a value in [0, 1) for the turn after that many messages."""
        if self.fixed is not None:
            return self.fixed
        label = f"{self.seed}/{messages}/{drawer}".encode(errors="surrogatepass")
        return (int.from_bytes(blake2b(label, digest_size=8).digest()) >> 11) / (1 << 53)
