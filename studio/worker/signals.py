"""The few bytes that both processes can read at any time, even while the worker is stuck."""

import ctypes
from hashlib import blake2b


class Signals(ctypes.Structure):
    _fields_ = (
        ("regex", ctypes.c_uint64),  # the fingerprint of the regex key that is running, else 0
        ("regex_runs", ctypes.c_uint64),  # tells one long run from many short ones
        ("cancelled", ctypes.c_bool),
    )


def fingerprint(regex_key: str) -> int:
    return int.from_bytes(blake2b(regex_key.encode(errors="surrogatepass"), digest_size=8).digest()) | 1
