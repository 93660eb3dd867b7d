"""The hash that names a timer's entry and seeds `{{pick}}`, and the number that such a seed gives."""

from functools import lru_cache

from studio.engine.javascript.values import to_units

_MASK = 0xFFFFFFFF


@lru_cache(maxsize=1024)
def cyrb53(text: str) -> int:
    low, high = 0xDEADBEEF, 0x41C6CE57
    for unit in map(ord, to_units(text)):
        low, high = (low ^ unit) * 2654435761 & _MASK, (high ^ unit) * 1597334677 & _MASK
    low = _mixed(low, high)
    return (_mixed(high, low) & 0x1FFFFF) << 32 | low


def _mixed(first: int, second: int) -> int:
    return ((first ^ first >> 16) * 2246822507 ^ (second ^ second >> 13) * 3266489909) & _MASK


@lru_cache(maxsize=4096)
def seeded_number(seed: int) -> float:
    """Returns a value in [0, 1): seven bytes of RC4, keyed with the seed's digits, after the first 256."""
    key, state, j = str(seed).encode(), list(range(256)), 0
    for i in range(256):
        j = (j + state[i] + key[i % len(key)]) % 256
        state[i], state[j] = state[j], state[i]
    stream, j = bytearray(), 0
    for step in range(1, 256 + 7 + 1):
        i = step % 256
        j = (j + state[i]) % 256
        state[i], state[j] = state[j], state[i]
        stream.append(state[(state[i] + state[j]) % 256])
    return (int.from_bytes(stream[256:]) >> 3) / 2**53
