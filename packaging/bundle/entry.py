"""Where the bundle starts."""

import multiprocessing
import os
import sys

from studio.__main__ import main


def keep_libraries_private() -> None:
    """Or a file manager that the studio opens would load the bundle's libraries in place of its own."""
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", ""):
        os.environ["LD_LIBRARY_PATH"] = original
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # so a worker finds them again for itself


if __name__ == "__main__":
    multiprocessing.freeze_support()  # a worker stops here, before the probe could bring in Qt
    if sys.platform == "linux":
        keep_libraries_private()
    if report := os.environ.get("LORE_STUDIO_SMOKE_REPORT"):
        import probe

        probe.attach(report)
    sys.exit(main())
