"""Builds the desktop bundle in dist/, and smoke-tests it. `bootstrap.py bundle` runs this."""

import platform
import shutil
import subprocess
import sys
from pathlib import Path

from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from smoke import SmokeTestError, smoke_test
from vocabularies import gather_vocabularies

from studio import __version__

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
STAGE = ROOT / "build" / "bundle"
DIST = ROOT / "dist"
FOLDER = DIST / "lore-studio"
ICON = ROOT / "resources" / "icons" / "lore-studio.svg"


def draw_icon(path: Path) -> None:
    """PyInstaller makes the .ico and .icns from this."""
    image = QImage(1024, 1024, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    if not image.save(str(path)):
        raise OSError(f"{path} could not be written.")


def freeze() -> None:
    folders = ("--workpath", STAGE / "work", "--distpath", DIST)
    options = ("--noconfirm", "--log-level", "WARN", *folders)
    subprocess.run([sys.executable, "-m", "PyInstaller", *options, HERE / "lore-studio.spec"], check=True)


def furnish() -> None:
    """Puts what people look for beside the program."""
    files = [ROOT / "LICENSE", STAGE / "THIRD-PARTY-NOTICES.txt"]
    if sys.platform == "linux":
        files += [ICON, *(HERE / "linux").iterdir()]
    for file in files:
        shutil.copy(file, FOLDER)


def program() -> Path:
    if sys.platform == "darwin":
        return DIST / "Lore Studio.app/Contents/MacOS/lore-studio"
    return FOLDER / ("lore-studio.exe" if sys.platform == "win32" else "lore-studio")


def pack() -> Path:
    name = DIST / f"lore-studio-{__version__}-{platform.system()}-{platform.machine()}".lower()
    if sys.platform == "darwin":  # ditto keeps the links and signatures that an app needs
        subprocess.run(["ditto", "-ck", "--keepParent", DIST / "Lore Studio.app", f"{name}.zip"], check=True)
        return Path(f"{name}.zip")
    kind = "zip" if sys.platform == "win32" else "gztar"
    return Path(shutil.make_archive(str(name), kind, DIST, FOLDER.name))


def main() -> None:
    vocabularies = gather_vocabularies(STAGE / "vocabularies", STAGE / "downloads")
    draw_icon(STAGE / "lore-studio.png")
    freeze()
    furnish()
    smoke_test([program()], vocabularies)
    archive = pack()
    print(f"Vocabularies: {', '.join(vocabularies) or 'none'}")
    print(f"{archive}: {archive.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    try:
        main()
    except (SmokeTestError, OSError, subprocess.SubprocessError) as error:
        sys.exit(f"The bundle is not fit to ship. {error}")
