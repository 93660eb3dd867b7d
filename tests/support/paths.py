"""Where the checkout is."""

import os
from pathlib import Path

ROOT = Path(__file__).parents[2]

_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
PEER = ROOT / "tests" / "peer" / "sillytavern"
PEER_HOME = Path(os.environ.get("PEER_HOME") or _CACHE / "lore-studio-peer")
PEER_INSTALL = PEER_HOME / "node_modules" / "sillytavern"
